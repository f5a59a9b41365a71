package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/explain"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// Each script states its own expectations.
func TestTextbook(t *testing.T) {
	for _, c := range explain.Textbook() {
		t.Run(c.Name, func(t *testing.T) {
			shown, err := c.Play(labtest.Protocols())
			require.NoError(t, err)
			assert.Equal(t, c.Title, shown.Title)
		})
	}
}

func TestTrialShowsTheFirstFaultAndTheElection(t *testing.T) {
	s := labtest.Scenario(t, "{workload.rate: 1000, duration: 2s, faults: [{at: 1s, crash: leader}]}")
	traces, violated, err := explain.Trial(t.Context(), s, explain.Options{Trial: 1, Events: 120})
	require.NoError(t, err)
	assert.False(t, violated)
	require.Len(t, traces, 2)
	for _, shown := range traces {
		find := func(sort trace.Sort, text string) int {
			return slices.IndexFunc(shown.Events, func(e trace.Event) bool { return e.Sort == sort && strings.Contains(e.Text, text) })
		}
		crash := find(trace.Note, "fault: crash [1]")
		assert.Positive(t, crash, "some events lead up to the fault")
		assert.Greater(t, find(trace.Lost, ""), -1)
		assert.Greater(t, find(trace.Role, "leader"), crash)
		assert.Contains(t, shown.Events[find(trace.Note, " pass")].Text, "election timer, of 150ms to 300ms, runs out")
		assert.Len(t, shown.Events, 120+2, "with the notes on the wait and on the outage")
		assert.Contains(t, shown.Events[121].Text, "detection")
	}
}
