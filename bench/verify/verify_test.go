package verify_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/bench/verify"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/replog"
)

func TestFixedSeedsPass(t *testing.T) {
	for _, p := range labtest.Protocols() {
		t.Run(p.Name, func(t *testing.T) {
			sum, err := verify.Run(t.Context(), p, verify.Options{First: 1, Count: 300})
			require.NoError(t, err)
			require.Nil(t, sum.Failure)
			assert.Equal(t, 300, sum.Seeds)
			assert.Greater(t, sum.Crashes, 1000)
			assert.Greater(t, sum.Installs, 500)
			assert.Equal(t, !p.Leaderless, sum.Elections > 600 && sum.Replacements > 30)
		})
	}
}

// Each of these once found a fault in liveness, by an order of events that is hard to script.
func TestSchedulesThatOnceStalled(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Zero(t, labtest.Run(t, string(text)).Trials[0].Metrics["unfinished"], file)
	}
}

// hasty takes each write as durable at once, and so replies before the sync.
type hasty struct {
	replog.Replica
	written uint64
}

func (h *hasty) Drain(now time.Duration) *replog.Output {
	h.Synced(now, h.written)
	out := h.Replica.Drain(now)
	for _, w := range out.Writes {
		h.written, out.Deadline = w.Seq, now
	}
	return out
}

// mute loses every proposal.
type mute struct{ replog.Replica }

func (mute) Propose(time.Duration, []byte) error { return nil }

func wrapped(wrap func(replog.Replica) replog.Replica) replog.Protocol {
	p := multipaxos.Protocol()
	open := p.Open
	p.Open = func(cfg replog.Config, records [][]byte) (replog.Replica, error) {
		replica, err := open(cfg, records)
		return wrap(replica), err
	}
	return p
}

func TestAFailureIsShrunkAndReplays(t *testing.T) {
	broken := wrapped(func(r replog.Replica) replog.Replica { return &hasty{Replica: r} })
	sum, err := verify.Run(t.Context(), broken, verify.Options{First: 1, Count: 100})
	require.NoError(t, err)
	require.NotNil(t, sum.Failure)
	assert.LessOrEqual(t, sum.Failure.Faults, 5)

	for protocol, want := range map[*replog.Protocol]string{&broken: sum.Failure.Problem, new(multipaxos.Protocol()): ""} {
		s, err := scenario.Parse("failure.yaml", sum.Failure.Scenario, []replog.Protocol{*protocol})
		require.NoError(t, err)
		set, err := bench.Run(t.Context(), s)
		require.NoError(t, err)
		trial := set.Scenarios[0].Trials[0]
		assert.Equal(t, want, trial.Violation)
		assert.Equal(t, want != "", len(trial.Metrics) == 0, "a failed run feeds no figure")
	}
}

func TestProgressIsDemanded(t *testing.T) {
	sum, err := verify.Run(t.Context(), wrapped(func(r replog.Replica) replog.Replica { return mute{r} }), verify.Options{First: 1, Count: 1})
	require.NoError(t, err)
	require.NotNil(t, sum.Failure)
	assert.Contains(t, sum.Failure.Problem, "no progress")
	assert.Zero(t, sum.Failure.Faults)
}

// restless always asks to be woken at once.
type restless struct{ replog.Replica }

func (r restless) Drain(now time.Duration) *replog.Output {
	out := r.Replica.Drain(now)
	out.Deadline = now
	return out
}

type panicky struct{ replog.Replica }

func (panicky) Propose(time.Duration, []byte) error { panic("oops") }

func TestABrokenReplicaIsBlamedWithItsPlace(t *testing.T) {
	for want, wrap := range map[string]func(replog.Replica) replog.Replica{
		`^node \d stopped: its deadline does not advance`:                                      func(r replog.Replica) replog.Replica { return restless{r} },
		`^node \d stopped: panic: oops, in verify_test.panicky.Propose \(verify_test.go:\d+\)`: func(r replog.Replica) replog.Replica { return panicky{r} },
	} {
		sum, err := verify.Run(t.Context(), wrapped(wrap), verify.Options{First: 1, Count: 1, Sets: []string{"nodes=9"}})
		require.NoError(t, err)
		require.NotNil(t, sum.Failure)
		assert.Regexp(t, want, sum.Failure.Problem)
		assert.Contains(t, sum.Failure.Scenario, "nodes: 9\n")
	}
}
