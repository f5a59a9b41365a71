package raftadapter_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

func play(script string) error {
	_, err := replogtest.Play(raftadapter.Protocol(), "set unguarded tiny\n"+script)
	return err
}

// This is Figure 8 of the Raft paper.
func TestAnEarlierTermsEntryIsNotCommittedByCountingCopies(t *testing.T) {
	require.NoError(t, play(`
		nodes 5
		wake 1
		settle *
		propose 1 X
		settle 1,2
		note Node 5 wins term 2, and writes to nobody else.
		wake 5
		deliver 5 3,4
		deliver 3,4 5
		drop * *
		crash 1,5
		note Node 1 wins term 3. Node 3 gets X, and not yet the empty entry after it.
		start 1
		wake 1
		drop * *
		wake 1
		deliver 1 2,3
		deliver 2,3 1
		expect role 1 leader
		deliver 1 2,3 append
		deliver 2,3 1
		deliver 1 3 append
		expect sent 3 1 AppResp t3 index 2
		deliver 3 1
		expect commit 1 1
		settle 1,2,3
		expect applied 1,2,3 X`))
}

func TestALongerLogWithAnOlderLastTermGetsNoVote(t *testing.T) {
	require.NoError(t, play(`
		nodes 3
		wake 1
		settle *
		propose 1 a b c
		drop * *
		wake 3
		settle 2,3
		crash 1
		start 1
		wake 1
		drop * *
		wake 1
		expect sent 1 2 Vote t3 last 4 of t1
		deliver 1 2
		expect sent 2 1 VoteResp t3 refused`))
}

func TestAVoteRequestWaitsForItsTerm(t *testing.T) {
	require.NoError(t, play(`
		nodes 3
		hold 1
		wake 1
		expect unsent 1 *
		release 1
		expect sent 1 2 Vote t1`))
}

func TestANewLeaderGrantsNoReadBeforeItsFirstCommit(t *testing.T) {
	require.NoError(t, play(`
		nodes 1
		hold 1
		wake 1
		sync 1
		expect role 1 leader
		read 1
		expect granted 1 0
		release 1
		read 1
		expect granted 1 1`))
}
