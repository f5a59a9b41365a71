package tune

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/labtest"
)

func TestARivalsWinnerIsTakenOverOnlyIfItHoldsHereToo(t *testing.T) {
	s := labtest.Scenario(t, `{trials: 1, warmup: 50ms, duration: 200ms, workload.arrivals: constant,
		protocols: [multipaxos, raft, {name: raft, label: slow, set: {cpu.request: 1ms}}],
		tune: {maximize: throughput_ops, subject_to: "p99_ms < 10", confirm: 2, search: {workload.rate: [500, 5000]}}}`)
	tuning, err := s.Tuning()
	require.NoError(t, err)
	wonAt := func(contestant int, place float64) *search {
		se := &search{Tuning: tuning, scenario: s, contestant: s.Contestants[contestant], seen: map[string]*candidate{}}
		_, err := se.evaluate(t.Context(), [][]float64{{place}})
		require.NoError(t, err)
		require.NoError(t, se.chooseWinner(t.Context()))
		return se
	}
	lucky := wonAt(0, 1)
	for contestant, want := range map[int]string{1: "5000", 2: "500"} {
		unlucky := wonAt(contestant, 0)
		require.NoError(t, unlucky.challenge(t.Context(), lucky))
		assert.Equal(t, []string{want}, unlucky.winner.values)
	}
}
