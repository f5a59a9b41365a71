package bench_test

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/internal/sim"
	"github.com/quorumlab/quorumlab/internal/trial"
)

const eventful = `
protocols: [multipaxos, raft, basicpaxos]
trials: 3
warmup: 100ms
duration: 1500ms
workload: {rate: 500, reads: 20%}
network: {loss: 1%, delay: {p50: 300us, p99: 2ms}}
snapshot: {every: 100, keep: 10}
faults:
  - {at: 100ms..300ms, crash: leader, for: 200ms..400ms}
  - {pause: random, every: {mean: 400ms}, for: {p50: 10ms, p99: 100ms}}
`

func TestOneSeedGivesOneResultOnAnyNumberOfCores(t *testing.T) {
	table := func(cores int, sets ...string) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var csv bytes.Buffer
		require.NoError(t, (&results.Set{Scenarios: []*results.Scenario{labtest.Run(t, eventful, sets...)}}).WriteCSV(&csv))
		return csv.String()
	}
	assert.Equal(t, table(1), table(2))
	assert.NotEqual(t, table(2), table(2, "seed=2"))
}

func TestTrialsArePaired(t *testing.T) {
	s := labtest.Run(t, eventful)
	for protocol := range s.Protocols {
		assert.Equal(t, results.Column(s.At(0, 0), "offered_ops"), results.Column(s.At(0, protocol), "offered_ops"))
		for i, fault := range s.At(0, protocol)[0].Faults {
			assert.InDelta(t, s.Trials[0].Faults[i].Start, fault.Start, 0)
		}
	}
}

func TestATrialsSeedReplaysIt(t *testing.T) {
	third := labtest.Run(t, eventful).At(0, 1)[2]
	assert.Equal(t, third.Metrics, labtest.Run(t, eventful, fmt.Sprint("seed=", third.Seed), "trials=1").At(0, 1)[0].Metrics)
}

func TestAProtocolTiesWithItself(t *testing.T) {
	const intervals, trials = 100, 10
	s := labtest.Run(t, `{protocols: [multipaxos, {name: multipaxos, label: twin}], trials: 1000, warmup: 20ms, duration: 700ms,
		workload: {rate: 200, timeout: 20ms}, faults: [{at: 20ms..50ms, crash: leader}]}`)
	for _, column := range []string{"downtime_ms", "p99_ms"} {
		ties := 0
		for i := range intervals {
			c := results.Compare(s.At(0, 0)[i*trials:][:trials], s.At(0, 1)[i*trials:][:trials], column)
			require.NotEqual(t, c.A, c.B, "the labels must have streams of their own")
			if !c.Differs {
				ties++
			}
		}
		t.Logf("%s: %d of %d intervals contain 1", column, ties, intervals)
		assert.GreaterOrEqual(t, ties, 90)
	}
}

func TestAnOutageIsNotHidden(t *testing.T) {
	const outage = "{trials: 1, duration: 10s, workload.rate: 1000, faults: [{at: 4s, crash: [1, 2], for: 2s}], sweep: {workload.pool: [10, 10000]}}"
	labtest.Each(t, outage, func(t *testing.T, trial results.Trial) {
		t.Logf("p99 is %.0f ms", trial.Metrics["p99_ms"])
		assert.Greater(t, trial.Metrics["p99_ms"], 1800.0)
		assert.InDelta(t, 2250, trial.Metrics["downtime_ms"], 250)
		assert.Positive(t, trial.Metrics["backlog_ms"])
		assert.True(t, trial.Recovered)
	})
}

func TestATrialThatNeverRecoversCountsToItsEnd(t *testing.T) {
	const doomed = "{trials: 1, duration: 3s, drain: 1s, workload: {rate: 1000, arrivals: constant, pool: 50}, faults: [{at: 1s, crash: [1, 2]}]}"
	labtest.Each(t, doomed, func(t *testing.T, trial results.Trial) {
		assert.False(t, trial.Recovered)
		assert.InDelta(t, 2000, trial.Metrics["downtime_ms"], 2)
		assert.InDelta(t, 2000, trial.Metrics["election_ms"], 0)
		assert.InDelta(t, 2000, trial.Metrics["unfinished"], 2, "arrivals that never got a client count too")
		assert.InDelta(t, 3000, trial.Metrics["max_ms"], 3)
		assert.InDelta(t, 1000, trial.Metrics["offered_ops"], 1)
	})
}

func TestPhasesAddUpToTheDowntime(t *testing.T) {
	labtest.Each(t, "{trials: 10, warmup: 100ms, duration: 1500ms, workload.rate: 2000, faults: [{at: 100ms..200ms, crash: leader}]}", func(t *testing.T, run results.Trial) {
		sum := 0.0
		for _, phase := range trial.Phases {
			sum += run.Metrics[phase]
		}
		assert.InDelta(t, run.Metrics["downtime_ms"], sum, 1e-6)
		assert.GreaterOrEqual(t, run.Metrics["detection_ms"], 148.0, "nobody stands before the timeout")
		assert.GreaterOrEqual(t, run.Metrics["voting_ms"], 1.5, "a pre-vote, two syncs and a vote")
		assert.Greater(t, run.Metrics["downtime_ms"], run.Metrics["election_ms"]-1, "no reply comes in the midst of the outage")
		assert.Zero(t, run.Metrics["false_elections_per_hour"])
	})
}

func TestAnElectionIsFalseOnlyWithoutCrashOrCut(t *testing.T) {
	for fault, want := range map[string]float64{"pause: leader, for: 1s": 1200, "isolate: leader, for: 1s": 0, "crash: leader, for: 1s": 0, "transfer: 2": 0} {
		labtest.Each(t, "{trials: 1, duration: 3s, workload.rate: 100, faults: [{at: 500ms, "+fault+"}]}", func(t *testing.T, trial results.Trial) {
			assert.InDelta(t, 1, trial.Metrics["leader_changes"], 0, fault)
			assert.InDelta(t, want, trial.Metrics["false_elections_per_hour"], 1e-6, fault)
		})
	}
}

func TestARunInWhichTimeStandsStillIsRefused(t *testing.T) {
	const free = "{hardware: ideal, workload.clients: 100, protocols: multipaxos, trials: 1, warmup: 0s, duration: 50ms}"
	for _, set := range []string{"workload.value=64KiB", "workload.reads=100%", "disk.sync=1ns"} {
		_, err := bench.Run(t.Context(), labtest.Scenario(t, free, set))
		require.ErrorIs(t, err, sim.ErrTimeStandsStill, set)
	}
	assert.Positive(t, labtest.Run(t, free, "disk.sync=1ms", "reads=index", "workload.reads=95%").Trials[0].Metrics["throughput_ops"], "only the reads are free")
}

func TestCancellingKeepsTheFinishedTrials(t *testing.T) {
	plan, err := bench.NewPlan(bench.Options{}, labtest.Scenario(t, eventful, "trials=100"))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.ErrorIs(t, plan.Run(ctx, func(int, results.Trial) error {
		cancel()
		return nil
	}), context.Canceled)
	assert.Positive(t, plan.Results.Trials())
	assert.Greater(t, plan.Results.Unfinished(), 200)
}

func TestBuiltinsResolveAndOpenWithTheirQuestion(t *testing.T) {
	for _, name := range scenario.Builtins() {
		text, err := scenario.Builtin(name)
		require.NoError(t, err)
		assert.Regexp(t, `^question: .*\?\n`, text)
		_, err = bench.NewPlan(bench.Options{}, labtest.Scenario(t, text))
		require.NoError(t, err, name)
	}
}

func TestOnlyAFaultThatCostsTheLeadHasAnElectionTime(t *testing.T) {
	const base = "trials: 1\nwarmup: 100ms\nduration: 3s\nworkload.rate: 10\nfaults: "
	for faults, changes := range map[string]float64{
		"[{at: 100ms, pause: leader, for: 5ms}, {at: 2s, transfer: 2}]":               1,
		"[{at: 2s, set: {workload.rate: 0}}, {at: 2990ms, pause: leader, for: 20ms}]": 0,
	} {
		labtest.Each(t, base+faults, func(t *testing.T, trial results.Trial) {
			assert.NotContains(t, trial.Metrics, "election_ms")
			assert.InDelta(t, changes, trial.Metrics["leader_changes"], 0)
			assert.True(t, trial.Recovered)
		})
	}
}

// With syncs of one length, this gave Raft a p99 that was 15% lower, and lower still with loss.
func TestAFixedSyncTimeFakesNoGap(t *testing.T) {
	s := labtest.Run(t, "{network.delay: 1ms, disk.sync: 2ms, workload: {rate: 5000, value: 256B}, trials: 2, warmup: 500ms, duration: 1s}")
	assert.InDelta(t, 1, results.Compare(s.At(0, 0), s.At(0, 1), "p99_ms").Ratio.Value, 0.03)
}
