// Package replog is the replicated-log interface that every protocol in the lab implements.
//
// A [Replica] is a passive state machine. It has no goroutine, clock, I/O or global randomness:
// its caller hands it messages and the time, and collects the effects with Drain. The same code
// therefore runs in the simulator and on real sockets, and a simulated run can be replayed.
//
// A replica copies what it keeps of its arguments. It is not safe for concurrent use.
package replog

import (
	"errors"
	"time"
)

// Replica is one member of a replicated log. Times count from any fixed origin and never go back.
type Replica interface {
	// Step takes a peer's message. An error that wraps ErrMalformed leaves the replica as it was.
	// After any other error the replica must not be used again.
	Step(now time.Duration, from ID, msg []byte) error
	// Propose offers a non-empty entry. Nil means taken, not committed: the entry is lost if the
	// role or the epoch changes first.
	Propose(now time.Duration, entry []byte) error
	// Wake says that the deadline of the last Output has come. An early call is harmless.
	Wake(now time.Duration)
	// Synced says that the writes up to seq are durable.
	Synced(now time.Duration, seq uint64)
	// Compact says that state covers the log through index, the last one that Drain delivered,
	// and that the entries through trim (at most index) may be forgotten. State never changes
	// afterwards, so the replica may keep it without a copy.
	Compact(index, trim uint64, state []byte)
	// Drain returns all effects since the last Drain. They are valid until the next call.
	Drain(now time.Duration) *Output
	// Status describes the replica as of the last Drain.
	Status() Status
}

// Reader is a Replica that confirms reads with a quorum, without a log entry.
type Reader interface {
	// Read asks for a Grant that carries token. Grants come in the order of the calls, and are
	// lost if the role or the epoch changes first.
	Read(now time.Duration, token uint64) error
}

// Transferer is a Replica that can hand leadership over.
type Transferer interface {
	// Transfer starts one attempt, if this replica leads.
	Transfer(now time.Duration, to ID)
}

// Replacer is a Replica that can change members. Its methods act only at a leader and may have no
// effect, so callers repeat them until Status shows the result.
type Replacer interface {
	// Teach replicates the log to a node that has no vote, and returns how far it has come.
	Teach(now time.Duration, learner ID) (matched uint64)
	// Swap gives the vote of old to a node that has been taught.
	Swap(now time.Duration, old, learner ID)
}

// Errors that callers tell apart.
var (
	// ErrNotLeader refuses work that only a leader takes.
	ErrNotLeader = errors.New("not the leader")
	// ErrBusy refuses work that this leader may take later.
	ErrBusy = errors.New("the leader is busy")
	// ErrMalformed marks a message or record that cannot be decoded.
	ErrMalformed = errors.New("malformed bytes")
)

// Role is a replica's part in the protocol.
type Role uint8

// The roles. A node that only sounds out its peers (pre-vote) is a Candidate too.
const (
	Follower Role = iota
	Candidate
	Leader
)

func (r Role) String() string { return [...]string{"follower", "candidate", "leader"}[r] }

// Stage is how far a new leader has come. It splits a failover into phases.
type Stage uint8

const (
	// Settled means that all inherited entries are committed. Other roles report it too.
	Settled Stage = iota
	// Recovering means that the leader is still collecting the log from its peers.
	Recovering
	// Committing means that the leader has the log and waits for its first commit.
	Committing
)

// Status is a replica's view of the cluster.
type Status struct {
	Role  Role
	Stage Stage
	// Leader is a hint, or None.
	Leader ID
	// Epoch is the term or ballot. A later leader has a higher one.
	Epoch uint64
	// Commit is the end of the prefix known to be committed.
	Commit uint64
	// Voters is the membership that this replica would still know after a crash.
	Voters Set
	// Pinned, if not zero, is the index after which a follower that was sent a snapshot still
	// needs the log. Trimming further would cost it another snapshot.
	Pinned uint64
}
