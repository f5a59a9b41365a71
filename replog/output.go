package replog

import (
	"math"
	"time"
)

// Never is the deadline of a replica that waits for nothing.
const Never = time.Duration(math.MaxInt64)

// Output is the effects of a replica. The caller restores Snapshot before it applies Committed.
type Output struct {
	// Messages may leave at once: a replica holds back those that must wait for a write.
	Messages []Message
	// Writes go to the disk in order. A crash keeps a prefix of them.
	Writes []Write
	// Snapshot, if not nil, replaces the caller's state.
	Snapshot *Entry
	// Committed continues the log without a gap. Each entry is durable on this node.
	Committed []Entry
	// Grants answer calls of Reader.Read.
	Grants []Grant
	// WantSnapshot asks for a call of Compact, because the last snapshot cannot serve a peer.
	WantSnapshot bool
	// Deadline is when to call Wake.
	Deadline time.Duration
}

// Message is bytes for a peer. The network may lose, repeat or reorder it.
type Message struct {
	To   ID
	Kind Kind
	Data []byte
}

// Write is one disk record. It survives a crash whole or not at all.
type Write struct {
	// The record is Data followed by State. Only a checkpoint has a State, which spares a copy
	// of a large snapshot.
	Data, State []byte
	// Seq numbers the writes from 1, anew after each Open.
	Seq uint64
	// Sync asks for a call of Synced once this write is durable.
	Sync bool
	// Checkpoint says that this record supersedes all earlier ones. Its bytes never change, so
	// the caller may keep them. Without Sync it only restates them: the disk may write it in the
	// background, and may lose it while keeping later records.
	Checkpoint bool
}

// Entry is the data at a log index. It is empty where the protocol used the index for itself.
type Entry struct {
	Index uint64
	Data  []byte
}

// Grant allows the reads behind Token to be served once the log is applied through Index.
type Grant struct{ Token, Index uint64 }

// Kind is a message's purpose in words that fit any protocol. A reply has the kind of its
// request, except for Ack.
type Kind uint8

// The kinds.
const (
	Vote      Kind = iota // pre-votes, votes, prepares, promises and refusals
	Append                // entries from a leader
	Ack                   // the answer to Append
	Commit                // news of a commit, without entries
	Heartbeat             // also confirms reads
	Snapshot              // travels on a connection of its own
	Fetch                 // committed entries that a node asks for
	Handover              // the order to take over as leader
	KindCount
)

func (k Kind) String() string {
	return [...]string{"vote", "append", "ack", "commit", "heartbeat", "snapshot", "fetch", "handover"}[k]
}
