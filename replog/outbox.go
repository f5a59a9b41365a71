package replog

import "time"

// Outbox collects a replica's Output without allocating in the steady state, and keeps track of
// which writes are durable. The zero value is ready for use.
type Outbox struct {
	// One half fills while the caller reads the other.
	halves  [2]outboxHalf
	filling uint8
	// written >= awaited, the last write that asked for a sync.
	written, awaited, durable uint64
}

type outboxHalf struct {
	Output
	arena []byte
	used  int
}

// Pending returns the Output that the next Flip hands over.
func (o *Outbox) Pending() *Output { return &o.halves[o.filling&1].Output }

// Alloc returns n bytes, of any content, that live as long as the pending Output.
func (o *Outbox) Alloc(n int) []byte {
	h := &o.halves[o.filling&1]
	if h.used+n > len(h.arena) {
		h.arena, h.used = make([]byte, 2*len(h.arena)+n), 0
	}
	h.used += n
	return h.arena[h.used-n : h.used : h.used]
}

// Send queues a message.
func (o *Outbox) Send(to ID, kind Kind, data []byte) {
	out := o.Pending()
	out.Messages = append(out.Messages, Message{To: to, Kind: kind, Data: data})
}

// Write queues a record and returns its sequence number.
func (o *Outbox) Write(data []byte, sync bool) uint64 {
	o.written++
	if sync {
		o.awaited = o.written
	}
	out := o.Pending()
	out.Writes = append(out.Writes, Write{Data: data, Seq: o.written, Sync: sync})
	return o.written
}

// Checkpoint queues a record that supersedes all earlier ones. Open gets it back as data
// followed by state. Neither may come from Alloc, or change afterwards.
func (o *Outbox) Checkpoint(data, state []byte, sync bool) uint64 {
	seq := o.Write(data, sync)
	writes := o.Pending().Writes
	writes[len(writes)-1].State, writes[len(writes)-1].Checkpoint = state, true
	return seq
}

// Awaited returns the last write that asked for a sync. A reply that vouches for the replica's
// present state must wait for it.
func (o *Outbox) Awaited() uint64 { return o.awaited }

// Synced records that the writes up to seq are durable.
func (o *Outbox) Synced(seq uint64) { o.durable = max(o.durable, seq) }

// IsDurable reports whether write seq is durable. Zero, which no write has, always is.
func (o *Outbox) IsDurable(seq uint64) bool { return seq <= o.durable }

// Flip hands over the pending Output and starts an empty one.
func (o *Outbox) Flip(deadline time.Duration) *Output {
	out := o.Pending()
	out.Deadline = deadline
	o.filling++
	h := &o.halves[o.filling&1]
	h.Messages, h.Writes, h.Committed, h.Grants = h.Messages[:0], h.Writes[:0], h.Committed[:0], h.Grants[:0]
	h.Snapshot, h.WantSnapshot, h.used = nil, false, 0
	return out
}
