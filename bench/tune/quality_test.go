package tune_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/tune"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/internal/seeds"
)

// Each problem has a grid of 1,000 points, and one limit from above.
var problems = []struct {
	name, scenario, grid, objective, limited string
	maximize                                 bool
	bound                                    float64
}{
	{"capacity", "cpu: {message: 40us, request: 8us}\nduration: 200ms\nworkload: {value: 16B, timeout: 1h}",
		`{workload.rate: [5k, 10k, 20k, 30k, 45k, 60k, 75k, 90k, 105k, 120k],
		  batch.size: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512], batch.window: [1, 2, 3, 4, 6, 8, 12, 16, 32, 64]}`, "throughput_ops", "p99_ms", true, 5},
	{"latency", "cpu: {message: 100us}\nnetwork.delay: 1ms\nduration: 300ms\nworkload: {rate: 20k, value: 16B, timeout: 1h}",
		`{batch.linger: [0s, 50us, 100us, 200us, 400us, 800us, 1500us, 3ms, 6ms, 12ms],
		  batch.size: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512], batch.window: [1, 2, 3, 4, 6, 8, 12, 16, 32, 64]}`, "p99_ms", "msgs_per_op", false, 0.3},
	{"failover", "duration: 2s\nworkload.rate: 200\nfaults: [{pause: leader, every: 100ms, for: 30ms}, {at: 950ms, crash: leader}]",
		`{election.timeout: [10ms, 15ms, 22ms, 33ms, 50ms, 75ms, 110ms, 170ms, 250ms, 400ms],
		  election.spread: [1ms, 2ms, 4ms, 8ms, 16ms, 32ms, 64ms, 125ms, 250ms, 500ms],
		  workload.timeout: [3ms, 5ms, 10ms, 20ms, 40ms, 80ms, 150ms, 300ms, 600ms, 1s]}`, "downtime_ms", "false_elections_per_hour", false, 0},
}

// BenchmarkSearchQuality compares the search, on a tenth of a grid's evaluations, with the grid's
// best and with random search. It reports how far each falls short, over thirty search seeds.
func BenchmarkSearchQuality(b *testing.B) {
	const budget, searches = 100, 30
	for _, p := range problems {
		b.Run("problem="+p.name, func(b *testing.B) {
			base := "protocols: multipaxos\ntrials: 1\nwarmup: 50ms\ndrain: 50ms\n" + p.scenario + "\n"
			grid := strings.Join(strings.Fields(p.grid), " ")
			sign, goal := 1.0, "minimize"
			if p.maximize {
				sign, goal = -1, "maximize"
			}
			var costs []float64 // lower is better
			for _, trial := range labtest.Run(b, base+"sweep: "+grid).Trials {
				if limited, ok := trial.Metrics[p.limited]; ok && limited <= p.bound {
					costs = append(costs, sign*trial.Metrics[p.objective])
				} else {
					costs = append(costs, math.Inf(1))
				}
			}
			best := slices.Min(costs)
			shortfall := func(cost float64) float64 { return min(100, 100*(cost-best)/math.Abs(best)) }
			var ours, random []float64
			for seed := range searches {
				block := fmt.Sprintf(`tune: {%s: %s, subject_to: ["%s <= %g"], budget: %d, confirm: 2, seed: %d, search: %s}`, goal, p.objective, p.limited, p.bound, budget, seed, grid)
				outcome, err := tune.Run(b.Context(), labtest.Scenario(b, base+block), tune.Options{})
				if err != nil {
					b.Fatal(err)
				}
				ours = append(ours, shortfall(bestStep(outcome.Results.Searches[0], sign)))
				// A hundred searches for each of ours, so that luck plays no part on this side.
				for repeat := range 100 {
					drawn := math.Inf(1)
					for _, point := range seeds.Stream(uint64(seed), repeat).Perm(len(costs))[:budget] {
						drawn = min(drawn, costs[point])
					}
					random = append(random, shortfall(drawn))
				}
			}
			b.Logf("short by %.1f%%", ours)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(stat.Mean(ours, nil), "mean-short-%")
			b.ReportMetric(slices.Max(ours), "worst-short-%")
			b.ReportMetric(stat.Mean(random, nil), "random-mean-short-%")
		})
	}
}

func bestStep(s results.Search, sign float64) float64 {
	cost := math.Inf(1)
	for _, step := range s.Steps {
		if step.Feasible {
			cost = min(cost, sign**step.Objective)
		}
	}
	return cost
}
