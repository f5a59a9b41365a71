package bench_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
)

var (
	sets         []string
	scenarioFile = flag.String("scenario", "", "a scenario file or built-in name for BenchmarkScenario")
)

func init() {
	flag.Func("set", "change a scenario key, as KEY=VALUE; repeatable", func(set string) error {
		sets = append(sets, set)
		return nil
	})
}

func BenchmarkLatency(b *testing.B)    { simulate(b, "latency") }
func BenchmarkThroughput(b *testing.B) { simulate(b, "throughput") }
func BenchmarkBatching(b *testing.B)   { simulate(b, "batching") }
func BenchmarkRecovery(b *testing.B)   { simulate(b, "leader-loss") }

func BenchmarkScenario(b *testing.B) {
	if *scenarioFile == "" {
		b.Skip("give one with -scenario FILE")
	}
	simulate(b, *scenarioFile)
}

// simulate reports a scenario's simulated figures. Names come from the scenario without -set, so
// that benchstat can compare runs with and without.
func simulate(b *testing.B, source string) {
	plain, err := scenario.Load(source, labtest.Protocols())
	require.NoError(b, err)
	changed, err := plain.With(sets...)
	require.NoError(b, err)
	plan, err := bench.NewPlan(bench.Options{}, plain)
	require.NoError(b, err)
	names := plan.Results.Scenarios[0]
	for point := range plain.Points() {
		s, err := plain.With(slices.Concat(names.Pins(point), sets)...)
		require.NoError(b, err)
		for _, c := range changed.Contestants {
			setting, err := s.Resolve(0, c)
			require.NoError(b, err)
			b.Run(names.BenchName(point, c.Label), nextTrial(setting))
		}
	}
}

// nextTrial returns a benchmark that runs one more trial for each repetition of -count, which
// starts with b.N at 1. To run it b.N times would give the same figures again.
func nextTrial(setting *scenario.Setting) func(*testing.B) {
	var trial results.Trial
	return func(b *testing.B) {
		if b.N == 1 {
			var err error
			trial, err = bench.Options{}.RunTrial(b.Context(), setting, trial.Number+1)
			require.NoError(b, err)
			require.Empty(b, trial.Violation, "seed %d", trial.Seed)
		}
		b.ReportMetric(0, "ns/op") // this hides it: the simulator's own speed is no figure of the protocol
		for _, v := range trial.BenchValues() {
			b.ReportMetric(v.Value, v.Unit)
		}
	}
}

// BenchmarkSimulator times the simulator itself, on one core, with every check on.
func BenchmarkSimulator(b *testing.B) {
	for _, load := range []struct{ name, yaml string }{
		{"batched", "{workload: {clients: 8192, value: 16B}, batch.size: 256, warmup: 0s, duration: 500ms}"},
		{"failover", "{workload.rate: 100, election.timeout: 1s, warmup: 0s, duration: 10s, faults: [{at: 2s, crash: leader}]}"},
	} {
		s := labtest.Scenario(b, load.yaml, sets...)
		for _, c := range s.Contestants {
			setting, err := s.Resolve(0, c)
			require.NoError(b, err)
			b.Run(fmt.Sprintf("protocol=%s/load=%s", c.Label, load.name), func(b *testing.B) {
				var commands, simulated float64
				for b.Loop() {
					trial, err := bench.Options{}.RunTrial(b.Context(), setting, 1)
					require.NoError(b, err)
					commands += trial.Metrics["throughput_ops"] * trial.Window.Seconds()
					simulated += trial.Window.Seconds()
				}
				b.ReportMetric(commands/b.Elapsed().Seconds(), "commands/s")
				b.ReportMetric(simulated/b.Elapsed().Seconds(), "x-real-time")
			})
		}
	}
}
