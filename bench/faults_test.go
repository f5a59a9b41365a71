package bench_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
)

// These are faults that production systems have met. Every run also passes the safety check.
// Those that need an exact order of messages are scripts, beside each protocol.
const field = "trials: 3\nwarmup: 100ms\nduration: 4s\nworkload.rate: 200\n"

const timeout, spread = 150.0, 150.0

func undisturbed(t *testing.T, trial results.Trial) {
	assert.Zero(t, trial.Metrics["leader_changes"])
	assert.Less(t, trial.Metrics["downtime_ms"], 10.0)
}

func backWithin(ms float64) func(*testing.T, results.Trial) {
	return func(t *testing.T, trial results.Trial) {
		assert.True(t, trial.Recovered)
		assert.Zero(t, trial.Metrics["unfinished"])
		assert.Less(t, trial.Metrics["downtime_ms"], ms)
	}
}

func TestOneCutLinkDeposesTheLeaderOnlyWithoutGuards(t *testing.T) {
	const chained = field + "faults: [{at: 500ms, cut: [[1, 2]]}]"
	labtest.Each(t, chained, undisturbed)
	labtest.Each(t, chained, func(t *testing.T, trial results.Trial) { assert.Positive(t, trial.Metrics["leader_changes"]) },
		"election.prevote=false", "election.check_quorum=false")
}

func TestALeaderThatCannotReceiveStepsDown(t *testing.T) {
	labtest.Each(t, field+"faults: [{at: 500ms, isolate: leader, oneway: true}]", func(t *testing.T, trial results.Trial) {
		assert.LessOrEqual(t, trial.Metrics["detection_ms"], 2*timeout+timeout+spread, "it is silent after two timeouts")
		backWithin(4*(timeout+spread))(t, trial)
	})
}

func TestAFollowerThatReturnsLeavesTheLeaderAlone(t *testing.T) {
	labtest.Each(t, field+"faults: [{at: 200ms, isolate: 3, for: 2s}]", undisturbed)
	labtest.Each(t, field+"faults: [{isolate: 3, every: 500ms, for: 100ms..400ms}]", undisturbed)
}

func TestIndexReadsAreNeverStale(t *testing.T) {
	const reads = field + "reads: index\nworkload: {reads: 70%, keys: 1, timeout: 20ms}\nelection.check_quorum: false\n"
	labtest.Each(t, reads+"faults: [{isolate: leader, every: 1s, for: 600ms}]", backWithin(1500))
	labtest.Each(t, reads+"nodes: 1\nfaults: [{crash: 1, every: 400ms, for: 10ms}]", func(t *testing.T, trial results.Trial) {
		assert.Zero(t, trial.Metrics["unfinished"])
	})
}

func TestASingleNodeLosesNoAcknowledgedWrite(t *testing.T) {
	labtest.Each(t, field+"nodes: 1\ndisk: {sync: 20ms, torn: 50%}\nfaults: [{crash: 1, every: 400ms..500ms, for: 1ms}]", func(t *testing.T, trial results.Trial) {
		assert.Zero(t, trial.Metrics["unfinished"])
		assert.Greater(t, trial.Metrics["leader_changes"], 5.0)
	})
}

func TestLeadershipLeavesAStalledDisk(t *testing.T) {
	labtest.Each(t, field+"faults: [{at: 500ms, stall: leader}]", backWithin(3*timeout+2*(timeout+spread)))
}

func TestALostReplyTakesEffectOnce(t *testing.T) {
	labtest.Each(t, field+"network.client_loss: 20%\nworkload.timeout: 10ms\nsnapshot: {every: 5, keep: 0}\nfaults: [{crash: leader, every: 1s, for: 400ms}]",
		func(t *testing.T, trial results.Trial) { assert.Greater(t, trial.Metrics["attempts_per_op"], 1.4) })
}

// Node 2 goes at the end, so that service then depends on node 3 having caught up.
func TestAFollowerConvergesBySnapshot(t *testing.T) {
	const behind = "trials: 2\nwarmup: 100ms\nduration: 6s\nworkload: {rate: 300, value: 1KiB}\nsnapshot: {every: 20, keep: 5}\n"
	converges := func(t *testing.T, trial results.Trial) {
		assert.Positive(t, trial.Metrics["snapshots_sent"])
		assert.Less(t, trial.Metrics["snapshots_sent"], 6.0)
		backWithin(100)(t, trial)
	}
	t.Run("that is lost", func(t *testing.T) {
		labtest.Each(t, behind+"faults: [{at: 0s, crash: 3, for: 1s}, {at: 0s, drop: snapshot, for: 1500ms}, {at: 5s, crash: 2}]", converges)
	})
	t.Run("that outlasts the kept log", func(t *testing.T) {
		labtest.Each(t, behind+"network.rate: 40mbit\nfaults: [{at: 0s, crash: 3, for: 2s}, {at: 5s, crash: 2}]", converges)
	})
}

func TestALeaderWithoutQuorumKeepsABoundedTail(t *testing.T) {
	// It takes retries for 2 s. Twenty round trips after it is back, no quorum can do without it,
	// which one round trip for each of its 64 entries would not allow.
	const cornered = field + `election.check_quorum: false
batch: {size: 1, window: 64}
workload.timeout: 20ms
faults: [{at: 200ms, isolate: 1, for: 2s}, {at: 2225ms, drop: ack, from: [2, 3]}]`
	labtest.Each(t, cornered, func(t *testing.T, trial results.Trial) {
		backWithin(3*(timeout+spread))(t, trial)
		const afterHealing = 110 // of 200 steps
		assert.Less(t, slices.Max(trial.Timeline.Slowest[afterHealing:]), 10*time.Millisecond)
	}, "trials=1")
}

func TestAPartFilledBatchLeavesAfterLinger(t *testing.T) {
	labtest.Each(t, "{trials: 1, workload.rate: 5, batch.linger: 20ms}", func(t *testing.T, trial results.Trial) {
		assert.InDelta(t, 21.6, trial.Metrics["max_ms"], 0.3)
	})
}

func TestAMemberIsReplacedUnderLoad(t *testing.T) {
	// Both founders that were replaced are gone at the end, and the new nodes are the quorum.
	labtest.Each(t, field+"snapshot: {every: 50, keep: 5}\nfaults: [{at: 500ms, replace: 1}, {at: 500ms, replace: 2}, {at: 2s, crash: 3}]", func(t *testing.T, trial results.Trial) {
		assert.Less(t, trial.Metrics["replace_ms"], 700.0)
		backWithin(2*(timeout+spread))(t, trial)
	})
}

func builtin(t *testing.T, name string, sets ...string) *results.Scenario {
	text, err := scenario.Builtin(name)
	require.NoError(t, err)
	return labtest.Run(t, text, sets...)
}

func TestMultiPaxosSurvivesAllPartialPartitions(t *testing.T) {
	s := builtin(t, "partial-partitions", "election.check_quorum=true", "protocols=multipaxos")
	require.Equal(t, 4, s.Points())
	for _, trial := range s.Trials {
		backWithin(4*(timeout+spread))(t, trial)
	}
}

func TestFigure16OfTheRaftPaper(t *testing.T) {
	for _, name := range []string{"150-175", "150-200", "150-300", "100-200", "50-100", "25-50", "12-24"} {
		s := builtin(t, "raft-figure16", "case="+name)
		published := s.Reference.Cases[name][slices.Index(s.Reference.Percentiles, 50)]
		assert.InEpsilon(t, published, results.Quantile(results.Column(s.Trials, "election_ms"), 0.5), 0.10, name)
	}
}
