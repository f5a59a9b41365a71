package multipaxos_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

// The textbook cases that quorumlab explain draws are in bench/explain. These are the others.
func play(t *testing.T, script string) {
	t.Helper()
	_, err := replogtest.Play(multipaxos.Protocol(), "set unguarded\n"+script)
	require.NoError(t, err)
}

func TestTheHighestBallotWinsOverTheCommonestValue(t *testing.T) {
	play(t, `
		nodes 5
		note Y is accepted by nodes 1 and 2.
		wake 1
		settle *
		propose 1 Y
		deliver 1 2
		drop * *
		note X is accepted, in a higher ballot, by node 3 alone.
		wake 3
		settle 3,4,5
		propose 3 X
		drop * *
		note Node 1 hears of Y twice and of X once.
		wake 3
		deliver 3 1 heartbeat
		drop * *
		wake 1
		settle 1,2,3
		expect applied 1,2,3 X`)
}

func TestARepeatedMessageIsHarmless(t *testing.T) {
	play(t, `
		nodes 5
		wake 1
		repeat 1 2
		drop 1 4,5
		repeat 2 1
		expect role 1 candidate
		settle 1,2,3
		propose 1 X
		repeat 1 2
		repeat 2 1
		expect commit 1 0
		settle 1,2,3
		expect applied 1,2,3 X`)
}

func TestACrashBeforeThePromiseIsSyncedPromisesNothing(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle *
		wake 3
		hold 2
		deliver 3 2
		expect unsent 2 3
		crash 2
		start 2
		drop * *
		propose 1 X
		settle 1,2
		expect applied 1,2 X`)
}

func TestACrashAfterThePromiseIsSyncedKeepsIt(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle *
		wake 3
		deliver 3 2
		crash 2
		start 2
		drop * *
		propose 1 X
		deliver 1 2
		expect sent 2 1 Reject b1.1 promised b2.3`)
}

func TestACrashBetweenAnAcceptAndItsReplyKeepsTheVote(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle *
		propose 1 X
		deliver 1 2
		crash 1,2
		drop * *
		start 2
		wake 3
		settle 2,3
		expect applied 2,3 X`)
}

func TestAcceptingRaisesThePromise(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle *
		propose 1 X
		delay 1 2
		drop * *
		note Node 3 leads by the promise of node 1, which has lost its own X. Node 2 sees only the accept.
		hold 1
		crash 1
		start 1
		wake 3
		deliver 3 1
		drop 3 2
		deliver 1 3
		deliver 3 2 append
		drop * *
		resume
		deliver 1 2
		expect sent 2 1 Reject b1.1 promised b2.3`)
}

func TestABallotIsDurableBeforeItLeavesAndIsNeverReused(t *testing.T) {
	play(t, `
		nodes 3
		hold 1
		wake 1
		expect unsent 1 *
		release 1
		expect sent 1 2 Prepare b1.1
		drop * *
		crash 1
		start 1
		wake 1
		expect sent 1 2 Prepare b2.1`)
}

func TestAPromiseDoesNotPassForAVoteAfterRecoveries(t *testing.T) {
	play(t, `
		nodes 3
		note Node 1 alone accepts X. Y is then chosen by nodes 2 and 3.
		wake 1
		settle *
		propose 1 X
		drop * *
		wake 3
		settle 2,3
		propose 3 Y
		deliver 3 2
		drop * *
		note Node 1 promises higher and higher, over restarts. Its X must stay in ballot 1.1.
		crash 1,3
		start 1
		wake 1
		drop * *
		wake 1
		drop * *
		crash 1
		start 1
		wake 1
		settle 1,2
		expect applied 1,2 Y`)
}

func TestAFarBehindNodeLeadsAfterTheOthersHaveCompacted(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle 1,2
		propose 1 a b c
		settle 1,2
		compact 1,2
		crash 1
		wake 3
		deliver 3 2
		deliver 2 3
		expect role 3 leader
		expect sent 3 2 Fetch
		settle 2,3
		propose 3 d
		settle 2,3
		expect applied 2,3 a b c d`)
}

func TestPromisesComeInBoundedPages(t *testing.T) {
	play(t, `
		set tiny
		nodes 3
		wake 1
		settle *
		propose 1 a b c
		deliver 1 2
		crash 1
		drop * *
		wake 3
		deliver 3 2
		expect sent 2 3 voted b1.1 slot 1
		deliver 2 3
		expect sent 3 2 from slot 2
		settle 2,3
		expect applied 2,3 a b c`)
}

func TestTheLeaderCountsItsOwnVoteOnlyOnceDurable(t *testing.T) {
	play(t, `
		nodes 3
		wake 1
		settle *
		hold 1
		propose 1 X
		expect sent 1 2 Accept
		settle 1,2
		expect commit 1 0
		release 1
		expect applied 1 X`)
}

func TestNothingIsPipelinedPastAChangeOfMembers(t *testing.T) {
	play(t, `
		nodes 3
		start 4
		wake 1
		settle *
		swap 1 2 4
		expect busy 1
		deliver 1 2
		deliver 2 1
		note Nodes 1 and 2 chose the change. Nodes 3 and 4 are a quorum now, and have promised nothing new.
		expect sent 1 4 Prepare b1.1 from slot 2
		expect busy 1
		settle *
		propose 1 X
		settle 1,4
		expect applied 1,4 X`)
}

func TestARecoveredChangeOfMembersGovernsTheSlotsAfterIt(t *testing.T) {
	play(t, `
		nodes 3
		start 4
		wake 1
		settle *
		note The change is chosen for slot 1, and X for slot 2 by the new members 1 and 4 alone.
		swap 1 2 4
		deliver 1 2
		deliver 2 1
		settle 1,4
		propose 1 X
		settle 1,4
		crash 1
		note Node 3 wins with the old members, who know nothing of X. It must ask the new ones.
		wake 3
		settle 2,3
		expect busy 3
		run 1s 3,4
		expect applied 3,4 X`)
}
