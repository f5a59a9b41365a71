// Command peers measures the lab's live clusters beside other Go consensus libraries, in one
// interleaved run. It is a module of its own to keep them out of the lab's go.mod.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/cmd/cli"
	"github.com/quorumlab/quorumlab/reports/figure"
)

const nodes = 3

// load is a closed loop of writes.
type load struct {
	outstanding, bytes int
	warmup, window     time.Duration
}

type measurement struct{ perSecond, p50ms, p99ms float64 }

// system is a cluster in one configuration. It keeps its logs under dir.
type system struct {
	name, setup string
	measure     func(ctx context.Context, dir string, l load) (measurement, error)
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "node" {
		cli.Main(protocols...) // a live run starts this program again for each replica
	}
	debug.SetGCPercent(400) // fewer collections than by default, to the peers' advantage
	rounds := flag.Int("rounds", 5, "how often to measure each system")
	window := flag.Duration("window", 2*time.Second, "the measured time of one run")
	data := flag.String("data", ".", "a folder on the disk to use")
	only := flag.String("only", "", "measure just the loads whose title contains this")
	flag.Parse()
	systems := slices.Concat(ours(), dragonboats(), hashicorps())
	for _, l := range []load{{outstanding: 2048, bytes: 16}, {outstanding: 1, bytes: 16}, {outstanding: 2048, bytes: 1024}} {
		l.warmup, l.window = 700*time.Millisecond, *window
		title := fmt.Sprintf("%d outstanding, %d-byte values", l.outstanding, l.bytes)
		if !strings.Contains(title, *only) {
			continue
		}
		measured := make([][]measurement, len(systems))
		for round := range *rounds {
			log.Printf("%s: round %d of %d", title, round+1, *rounds)
			for i, s := range systems {
				m, err := s.run(*data, l)
				if err != nil {
					log.Fatalf("%s: %v", s.name, err)
				}
				measured[i] = append(measured[i], m)
			}
		}
		if err := printTable(title, systems, measured); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(differences)
}

const differences = `Figures are medians over rounds. A ratio is the median, over rounds, of the figure over that of
dragonboat's best set-up; the range is over rounds. All run 3 nodes over loopback TCP on one disk.
Ours are three processes with clients in a fourth, over TCP, with de-duplication and the check on.
The peers are one process, and their clients call the leader directly, without sessions.`

func (s system) run(data string, l load) (measurement, error) {
	dir, err := os.MkdirTemp(data, "peers-data-")
	if err != nil {
		return measurement{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	defer debug.FreeOSMemory() // so that the next system does not pay for this one's garbage
	return s.measure(context.Background(), dir, l)
}

func printTable(title string, systems []system, measured [][]measurement) error {
	column := func(i int, of func(measurement) float64) (values []float64) {
		for _, m := range measured[i] {
			values = append(values, of(m))
		}
		return values
	}
	median := func(values []float64) float64 { return results.Quantile(values, 0.5) }
	// against divides by the dragonboat set-up that has the highest median of sign times the figure.
	against := func(i int, of func(measurement) float64, sign float64) string {
		var best []float64
		for j, s := range systems {
			if values := column(j, of); s.name == "dragonboat" && (best == nil || sign*median(values) > sign*median(best)) {
				best = values
			}
		}
		ratios := column(i, of)
		for round := range ratios {
			ratios[round] /= best[round]
		}
		return fmt.Sprintf("%.2f (%.2f-%.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
	}
	rate, p50 := func(m measurement) float64 { return m.perSecond }, func(m measurement) float64 { return m.p50ms }
	text := "system\tset-up\twrites/s\tratio\tp50 ms\tratio\tp99 ms\n"
	for i, s := range systems {
		text += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.name, s.setup, figure.Short(median(column(i, rate))), against(i, rate, 1),
			figure.Short(median(column(i, p50))), against(i, p50, -1), figure.Short(median(column(i, func(m measurement) float64 { return m.p99ms }))))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n%s\n", title, text); err != nil {
		return err
	}
	return table.Flush()
}
