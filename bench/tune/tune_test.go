package tune_test

import (
	"cmp"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/tune"
	"github.com/quorumlab/quorumlab/internal/labtest"
)

// A leader that needs 1 ms for a request serves 1,000 a second at most.
const capacity = `
cpu.request: 1ms
trials: 2
warmup: 50ms
duration: 500ms
drain: 100ms
workload: {arrivals: constant, timeout: 1h}
tune:
  maximize: throughput_ops
  subject_to: ["p99_ms < 10ms"]
  budget: 50
  search:
    workload.rate: 10..5000
    election.heartbeat: [10ms, 100ms]  # the second is invalid
`

func run(t *testing.T, yaml string, sets ...string) *tune.Outcome {
	outcome, err := tune.Run(t.Context(), labtest.Scenario(t, yaml, sets...), tune.Options{})
	require.NoError(t, err)
	return outcome
}

func TestItFindsTheCapacityAndConfirmsItOnFreshSeeds(t *testing.T) {
	outcome := run(t, capacity)
	require.True(t, outcome.Met())
	searches, confirmation := outcome.Results.Searches, outcome.Results.Scenarios[0]
	for i, s := range searches {
		assert.InEpsilon(t, 980, *s.Confirmed[1].Figures[0], 0.05)
		assert.InDelta(t, results.Quantile(results.Column(confirmation.At(0, 2*i+1), "throughput_ops"), 0.5), *s.Confirmed[1].Figures[0], 0)
		assert.Equal(t, []bool{false, true, true, false}, []bool{s.Confirmed[0].Feasible, s.Confirmed[1].Feasible, s.Confirmed[2].Feasible, s.Confirmed[3].Feasible},
			"default, tuned, half and double the load")
		assert.InDelta(t, 49.5, len(s.Steps), 0.5, "the other's best may have been tried before")
		assert.Equal(t, []int{0, 10}, []int{s.Confirmed[0].Within, s.Confirmed[2].Within})
		assert.Contains(t, s.Invalid, "at most half")
		assert.Positive(t, s.Keys[0].Importance)
		assert.Equal(t, searches[0].Steps[0].Values, s.Steps[0].Values, "every protocol starts alike")
		for _, trials := range []int{0, 1, 2} {
			assert.True(t, slices.ContainsFunc(s.Steps, func(step results.Step) bool { return step.Trials == trials }), "invalid, hopeless and full")
		}
	}
	assert.Contains(t, searches[1].Advice[1], "--heartbeat-interval=10")

	best := labtest.Run(t, outcome.Best[0])
	assert.Equal(t, []string{"throughput_ops", "p99_ms"}, best.Focus)
	for _, trial := range best.Trials {
		assert.InEpsilon(t, 980, trial.Metrics["throughput_ops"], 0.05)
		assert.False(t, slices.ContainsFunc(confirmation.Trials, func(c results.Trial) bool { return c.Seed == trial.Seed }), "the search's seeds are not the confirmation's")
	}
}

func TestTheSameSeedGivesTheSameAnswer(t *testing.T) {
	on := func(cores int) *tune.Outcome {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return run(t, capacity, "protocols=multipaxos")
	}
	assert.Equal(t, on(1).Results.Searches, on(2).Results.Searches)
}

func TestNothingIsRecommendedThatMissesItsLimit(t *testing.T) {
	outcome := run(t, capacity, "tune.subject_to=p99_ms < 1", "protocols=multipaxos")
	assert.False(t, outcome.Met())
	assert.Equal(t, []string{""}, outcome.Best)
	assert.InDelta(t, 2.7, *outcome.Results.Searches[0].Confirmed[1].Figures[1], 0.4, "the nearest miss is an unloaded cluster")

	assert.False(t, run(t, capacity, "tune.subject_to=election_ms < 1000", "tune.budget=8").Met(), "an empty cell fails a limit")
}

func TestOneSearchForEachPointOfASweep(t *testing.T) {
	outcome := run(t, capacity+"sweep: {cpu.request: [1ms, 2ms]}", "protocols=multipaxos")
	require.Len(t, outcome.Best, 2)
	assert.InEpsilon(t, 495, labtest.Run(t, outcome.Best[1]).Trials[0].Metrics["throughput_ops"], 0.06)
}

func TestAProtocolTriesTheOthersBestButNotTheirKeys(t *testing.T) {
	searches := run(t, capacity+"    multipaxos.commit_notice: [eager, piggyback]", "tune.budget=20").Results.Searches
	assert.Equal(t, []int{3, 2}, []int{len(searches[0].Keys), len(searches[1].Keys)})
	for i, s := range searches {
		own := searches[1-i].Steps[:19]
		best := slices.MaxFunc(slices.DeleteFunc(slices.Clone(own), func(step results.Step) bool { return !step.Feasible }),
			func(a, b results.Step) int { return cmp.Compare(*a.Objective, *b.Objective) })
		assert.True(t, slices.ContainsFunc(s.Steps, func(step results.Step) bool { return step.Values[0] == best.Values[0] }), best.Values)
	}
}
