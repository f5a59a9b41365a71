package results

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// benchColumns are those that the Go benchmark format carries.
var benchColumns = []string{
	"offered_ops", "throughput_ops", "mean_ms", "p50_ms", "p99_ms", "p999_ms", "unfinished", "downtime_ms", "election_ms",
	"leader_changes", "msgs_per_op", "bytes_per_op", "syncs_per_op", "mean_batch",
}

var (
	toUnit   = strings.NewReplacer("throughput_ops", "ops/s", "_ops", "-ops/s", "_ms", "-ns", "_per_op", "/op", "_", "-")
	toColumn = strings.NewReplacer("/", "_per_", "-", "_")
)

// benchUnit returns a column's unit in the benchmark format, and the factor that converts to it.
// Times are in nanoseconds, which benchstat knows how to scale.
func benchUnit(column string) (unit string, factor float64) {
	factor = 1
	if strings.HasSuffix(column, "_ms") {
		factor = 1e6
	}
	return toUnit.Replace(column), factor
}

// BenchColumn returns the column for a unit of the benchmark format. A column's own name stays.
func BenchColumn(unit string) string {
	for _, column := range benchColumns {
		if own, _ := benchUnit(column); own == unit {
			return column
		}
	}
	if _, known := trial.FindColumn(unit); known {
		return unit
	}
	return toColumn.Replace(strings.ToLower(unit))
}

// BenchValues returns a trial's figures in the units of the Go benchmark format.
func (t Trial) BenchValues() (values []benchfmt.Value) {
	for _, column := range benchColumns {
		if v, ok := t.Metrics[column]; ok {
			unit, factor := benchUnit(column)
			if v *= factor; factor > 1 {
				v = math.Round(v)
			}
			values = append(values, benchfmt.Value{Value: v, Unit: unit})
		}
	}
	return values
}

var notInBenchName = regexp.MustCompile(`[\s/]+`)

// BenchName returns the parts of a benchmark's name after the first.
func (s *Scenario) BenchName(point int, label string) string {
	parts := append([]string{"protocol=" + label}, s.Pins(point)...)
	if !slices.ContainsFunc(s.Axes, func(a scenario.Axis) bool { return a.Key == "nodes" }) && s.Setting("nodes") != "" {
		parts = slices.Insert(parts, 1, "nodes="+s.Setting("nodes"))
	}
	for i := range parts {
		parts[i] = notInBenchName.ReplaceAllString(parts[i], "_")
	}
	return strings.Join(parts, "/")
}

// WriteBench writes bench.txt: a line for each trial, for benchstat.
func (set *Set) WriteBench(w io.Writer) error {
	if _, err := io.WriteString(w, "Unit ops/s better=higher\n"); err != nil {
		return err
	}
	out := benchfmt.NewWriter(w)
	for _, s := range set.Scenarios {
		base := FileName(s.Name)
		for _, t := range s.Trials {
			// The mode comes last, or a case such as 150-300 would be read as a count of CPUs.
			name := strings.ToUpper(base[:1]) + base[1:] + "/" + s.BenchName(t.Point, s.Protocols[t.Protocol].Label) + "/mode=" + string(s.Mode)
			if values := t.BenchValues(); len(values) > 0 {
				if err := out.Write(&benchfmt.Result{Name: benchfmt.Name(name), Iters: 1, Values: values}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
