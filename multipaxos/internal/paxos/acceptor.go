package paxos

import (
	"bytes"
	"encoding/binary"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
)

// Acceptor is a node's durable part in Paxos, and its learner.
type Acceptor struct {
	Out replog.Outbox
	Log Log
	// Promised covers every slot. No lower ballot is accepted.
	Promised Ballot
	// Reserved is the highest round that this node's Basic Paxos proposer may have used.
	Reserved uint64
	// Chosen ends the prefix whose chosen values are in the log or the snapshot.
	// Applied ends the prefix that has been delivered. Applied <= Chosen.
	Chosen, Applied uint64
	// Members decide slot Chosen+1. AppliedMembers were in force after slot Applied.
	Members, AppliedMembers Members
	// Snapshot is the latest one, and covers at least the trimmed slots.
	Snapshot Snapshot

	// installing is set while Snapshot waits for write installSeq, before it is delivered.
	installing bool
	installSeq uint64
	held       ring.Queue[heldMessage]
}

// Members is who votes, and who did before the last change.
type Members struct{ Voters, Former replog.Set }

type heldMessage struct {
	seq uint64
	replog.Message
}

// SendDurably sends a message once all that the acceptor now knows is durable.
func (a *Acceptor) SendDurably(to replog.ID, kind replog.Kind, msg Frame) {
	if a.Out.IsDurable(a.Out.Awaited()) {
		a.Out.Send(to, kind, msg)
		return
	}
	a.held.Push(heldMessage{a.Out.Awaited(), replog.Message{To: to, Kind: kind, Data: bytes.Clone(msg)}})
}

// Synced releases the messages that waited for the writes up to seq.
func (a *Acceptor) Synced(seq uint64) {
	a.Out.Synced(seq)
	for a.held.Len() > 0 && a.Out.IsDurable(a.held.Front().seq) {
		m := a.held.Pop()
		a.Out.Send(m.To, m.Kind, m.Data)
	}
}

// PromiseAll promises a higher ballot for every slot.
func (a *Acceptor) PromiseAll(ballot Ballot) {
	a.Promised = ballot
	a.Out.Write(fill(a.Out.Alloc(headerSize(2)), recordPromise, uint64(ballot), 0), true)
}

// PromiseSlot promises a higher ballot for one open slot.
func (a *Acceptor) PromiseSlot(ballot Ballot, index uint64) {
	a.Log.Reach(index).Promised = ballot
	a.Out.Write(fill(a.Out.Alloc(headerSize(2)), recordPromise, uint64(ballot), index), true)
}

// Reserve records that rounds up to round may be used, so that none is reused after a restart.
func (a *Acceptor) Reserve(round uint64) {
	a.Reserved = round
	a.Out.Write(fill(a.Out.Alloc(headerSize(1)), recordReserve, round), true)
}

// Accept stores the values of an Accept frame that is in reach and that no promise forbids.
// It returns the last slot.
func (a *Acceptor) Accept(f Frame) uint64 {
	record := Frame(a.Out.Alloc(len(f)))
	copy(record, f)
	// On disk the word says how much of this log is chosen, which the sender cannot know.
	record.setWord(2, a.Chosen)
	return a.store(f.Accept(), a.Out.Write(record, true))
}

func (a *Acceptor) store(m Accept, seq uint64) uint64 {
	index := m.First
	for values := m.Values; len(values) > 0; index++ {
		var value Value
		value, values = values.Next()
		if a.IsChosen(index) {
			continue
		}
		slot := a.Log.Put(index, value)
		// Accepting raises the promise: otherwise a late, lower accept could replace this value.
		slot.Accepted, slot.Promised, slot.Seq = m.Ballot, m.Ballot, seq
	}
	return index - 1
}

// Report returns the Promise for the slots first to last, cut off after limit bytes.
func (a *Acceptor) Report(ballot Ballot, first, last uint64, limit int) Frame {
	first, last = max(first, a.Chosen+1), min(last, a.Log.Last())
	page := make([]byte, headerSize(4))
	index := first
	for ; index <= last && (index == first || len(page) < limit); index++ {
		page = appendVote(page, a.Log.At(index))
	}
	return fill(page, TypePromise, uint64(ballot), first, a.Chosen, bit(index <= last))
}

func appendVote(to []byte, slot *Slot) []byte {
	to = binary.LittleEndian.AppendUint64(to, uint64(slot.Accepted))
	if slot.Value == nil {
		return append(to, NoOp...)
	}
	return append(to, slot.Value...)
}
