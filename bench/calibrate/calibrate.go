// Package calibrate fits the simulator's prices to this machine.
//
// It runs a few live probes, each of which one price dominates, and then moves the prices until
// the simulator gives the same figures. So the prices include what the model leaves out, such as
// system calls and replicas that share cores. All protocols get the same ones.
package calibrate

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/replog"
)

// The prices that are fitted, in nanoseconds.
const (
	syncMedian = iota
	message
	request
	kib
	priceCount
)

type prices [priceCount]float64

// probe is a scenario whose column depends mostly on one price.
type probe struct {
	price          int
	column, reason string
	settings       string
}

var probes = []probe{
	// With delay the machine idles between messages, as it does in most experiments.
	{syncMedian, "p50_ms", "a few clients, with delay", "network.delay: 500us\nworkload: {clients: 4, value: 16B}"},
	{message, "throughput_ops", "an entry for each request", "workload: {clients: 256, value: 16B}\nbatch: {size: 1, window: 128}"},
	{request, "throughput_ops", "large batches", "workload: {clients: 4096, value: 16B}\nbatch.size: 512"},
	{kib, "throughput_ops", "large values", "workload: {clients: 512, value: 2KiB}"},
}

// Steps is how often Run calls its progress function.
var Steps = len(probes) + rounds

const rounds = 8

// Run returns the text of a hardware file.
func Run(ctx context.Context, protocols []replog.Protocol, live bench.LiveOptions, progress func()) (string, error) {
	measured := make([]float64, len(probes))
	for i, p := range probes {
		var err error
		if measured[i], err = p.run(ctx, protocols, bench.Options{Live: &live}, "trials=3", "warmup=300ms", "duration=1s"); err != nil {
			return "", err
		}
		progress()
	}
	fitted, simulated := prices{syncMedian: 200e3, message: 2e3, request: 300, kib: 500}, make([]float64, len(probes))
	for round := range rounds {
		for i, p := range probes {
			var err error
			if simulated[i], err = p.run(ctx, protocols, bench.Options{}, append(fitted.sets(), "trials=1", "warmup=30ms", "duration=100ms")...); err != nil {
				return "", err
			}
			if round < rounds-1 {
				fitted[p.price] = p.adjust(fitted[p.price], measured[i], simulated[i])
			}
		}
		progress()
	}
	var b strings.Builder
	b.WriteString("# From quorumlab calibrate. Use it as: hardware: hardware.yaml\n")
	for i, p := range probes {
		fmt.Fprintf(&b, "# %s: %s was %.4g live, and is %.4g with these prices\n", p.reason, p.column, measured[i], simulated[i])
	}
	for _, set := range fitted.sets() {
		b.WriteString(strings.Replace(set, "=", ": ", 1) + "\n")
	}
	return b.String(), nil
}

// adjust moves a price towards the measurement, by at most a factor of four.
func (p probe) adjust(price, measured, simulated float64) float64 {
	wanted := price * simulated / measured
	if p.price == syncMedian {
		// A request waits for about one and a half syncs.
		wanted = price + (measured-simulated)*1e6/1.5
	}
	return min(4*price, max(price/4, wanted, 1))
}

// syncTail is the p99 of a sync over its median, and commandShare the price of applying a command
// over that of taking a request. No probe tells these apart from the prices that they follow.
const syncTail, commandShare = 3, 0.25

func (p prices) sets() []string {
	d := func(ns float64) time.Duration { return time.Duration(math.Ceil(ns)) }
	return []string{
		fmt.Sprintf("disk.sync={p50: %v, p99: %v}", d(p[syncMedian]), d(syncTail*p[syncMedian])),
		fmt.Sprint("cpu.message=", d(p[message])), fmt.Sprint("cpu.kib=", d(p[kib])),
		fmt.Sprint("cpu.request=", d(p[request])), fmt.Sprint("cpu.command=", d(commandShare*p[request])),
	}
}

// run returns the geometric mean, over the protocols, of the median over trials.
func (p probe) run(ctx context.Context, protocols []replog.Protocol, options bench.Options, sets ...string) (float64, error) {
	s, err := scenario.Parse("calibration", "hardware: ideal\n"+p.settings, protocols, sets...)
	if err != nil {
		return 0, err
	}
	plan, err := bench.NewPlan(options, s)
	if err != nil {
		return 0, err
	}
	if err := plan.Run(ctx, nil); err != nil {
		return 0, err
	}
	product := 1.0
	for i, c := range s.Contestants {
		figure := results.Quantile(results.Column(plan.Results.Scenarios[0].At(0, i), p.column), 0.5)
		if !(figure > 0) {
			return 0, fmt.Errorf("%s served nothing in the probe with %s; is the machine or its disk overloaded?", c.Label, p.reason)
		}
		product *= figure
	}
	return math.Pow(product, 1/float64(len(s.Contestants))), nil
}
