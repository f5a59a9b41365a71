package paxos

import (
	"bytes"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
)

// Slot is one instance of Paxos.
type Slot struct {
	// Value is nil until something is accepted or learned.
	Value Value
	// Accepted is the ballot of Value. Promised is a promise for this slot alone.
	Accepted, Promised Ballot
	// Seq is the write that makes Value durable.
	Seq uint64
	// Acks is for a Multi-Paxos leader: the peers that have acknowledged its proposal.
	Acks replog.Set
	// Learned marks a value known to be chosen while earlier slots are still open.
	Learned bool
}

// Log holds the slots after Base. Values live in chunks that are reused once trimmed.
type Log struct {
	base  uint64
	slots ring.Queue[Slot]

	current chunk
	full    ring.Queue[chunk]
	spare   [][]byte
}

type chunk struct {
	bytes   []byte
	used    int
	highest uint64 // the last slot with a value in it
}

const (
	// Chunks start small, as most logs in a fault search stay small.
	minChunk = 1 << 10
	maxChunk = 1 << 18
	// MaxGap is how far past its end a log may be extended at once. It bounds the memory that
	// one message can claim.
	MaxGap = 4 * replog.MaxWindow
)

// Base returns the last slot that has been trimmed.
func (l *Log) Base() uint64 { return l.base }

// Last returns the highest slot in use.
func (l *Log) Last() uint64 { return l.base + uint64(l.slots.Len()) }

// At returns a slot after Base and at most Last.
func (l *Log) At(index uint64) *Slot { return l.slots.At(int(index - l.base - 1)) }

// Reach returns a slot after Base, adding empty slots up to it.
func (l *Log) Reach(index uint64) *Slot {
	for l.Last() < index {
		l.slots.Push(Slot{})
	}
	return l.At(index)
}

// InReach reports whether a run of slots may start at index.
func (l *Log) InReach(index uint64) bool { return index > 0 && index <= l.Last()+MaxGap }

// Put stores a copy of value at index.
func (l *Log) Put(index uint64, value Value) *Slot {
	slot := l.Reach(index)
	if slot.Value == nil || !bytes.Equal(slot.Value, value) {
		slot.Value = l.alloc(index, len(value))
		copy(slot.Value, value)
	}
	return slot
}

// PutEntry stores the value that carries entry at index.
func (l *Log) PutEntry(index uint64, entry []byte) *Slot {
	slot := l.Reach(index)
	slot.Value = fillValue(l.alloc(index, valueHeader+len(entry)), entry)
	return slot
}

func (l *Log) alloc(index uint64, n int) []byte {
	c := &l.current
	if c.used+n > len(c.bytes) {
		l.nextChunk(n)
	}
	c.used += n
	c.highest = max(c.highest, index)
	return c.bytes[c.used-n : c.used : c.used]
}

func (l *Log) nextChunk(n int) {
	l.full.Push(l.current)
	for len(l.spare) > 0 {
		spare := l.spare[len(l.spare)-1]
		l.spare = l.spare[:len(l.spare)-1]
		if len(spare) >= n {
			l.current = chunk{bytes: spare}
			return
		}
	}
	l.current = chunk{bytes: make([]byte, max(n, minChunk, min(2*len(l.current.bytes), maxChunk)))}
}

// trim forgets the slots through index.
func (l *Log) trim(index uint64) {
	if index <= l.base {
		return
	}
	l.slots.Drop(int(min(index, l.Last()) - l.base))
	l.base = index
	for l.full.Len() > 0 && l.full.Front().highest <= index {
		l.spare = append(l.spare, l.full.Pop().bytes)
	}
}

// Span returns how many slots from first to last fit in limit bytes, at least one, as the last
// of them and their size.
func (l *Log) Span(first, last uint64, limit int) (end uint64, size int) {
	size = len(l.At(first).Value)
	for end = first; end < last; end++ {
		next := len(l.At(end + 1).Value)
		if size+next > limit {
			break
		}
		size += next
	}
	return end, size
}

// EncodeAccept returns an Accept for the slots of a Span.
func (l *Log) EncodeAccept(out *replog.Outbox, ballot Ballot, chosen, first, last uint64, size int) Frame {
	return fill(l.encodeRun(out, first, last, size), TypeAccept, uint64(ballot), first, chosen)
}

// encodeRun returns the values first to last, after room for three words.
func (l *Log) encodeRun(out *replog.Outbox, first, last uint64, size int) []byte {
	room := out.Alloc(headerSize(3) + size)
	rest := room[headerSize(3):]
	for index := first; index <= last; index++ {
		rest = rest[copy(rest, l.At(index).Value):]
	}
	return room
}
