package basicpaxos_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/multipaxos/basicpaxos"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

func TestAProposerThatIsBehindDrawsNoSnapshotForEachSlot(t *testing.T) {
	_, err := replogtest.Play(basicpaxos.Protocol(), `
		nodes 3
		propose 1 a b c
		settle 1,2
		compact 1,2
		propose 3 x y z
		deliver 3 1,2
		expect unsent * 3 snapshot
		run 3s *
		expect applied * a b c x y z`)
	require.NoError(t, err)
}
