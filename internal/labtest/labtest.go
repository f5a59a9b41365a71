// Package labtest has what the tests of several packages share.
package labtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/multipaxos/basicpaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

// Protocols returns the three contestants.
func Protocols() []replog.Protocol {
	return []replog.Protocol{multipaxos.Protocol(), raftadapter.Protocol(), basicpaxos.Protocol()}
}

// Scenario parses a scenario's text.
func Scenario(t testing.TB, yaml string, sets ...string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("test.yaml", yaml, Protocols(), sets...)
	require.NoError(t, err)
	return s
}

// Run simulates a scenario's text, and requires every trial to pass the check.
func Run(t testing.TB, yaml string, sets ...string) *results.Scenario {
	t.Helper()
	set, err := bench.Run(t.Context(), Scenario(t, yaml, sets...))
	require.NoError(t, err)
	for _, trial := range set.Scenarios[0].Trials {
		require.Empty(t, trial.Violation)
	}
	return set.Scenarios[0]
}

// Each runs a subtest on every trial of a scenario's text.
func Each(t *testing.T, yaml string, check func(t *testing.T, trial results.Trial), sets ...string) {
	t.Helper()
	s := Run(t, yaml, sets...)
	for _, trial := range s.Trials {
		t.Run(s.BenchName(trial.Point, s.Protocols[trial.Protocol].Label), func(t *testing.T) { check(t, trial) })
	}
}
