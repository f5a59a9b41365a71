package node

import (
	"encoding/binary"
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
)

// An entry is its proposer, that node's epoch, a count, and that many commands. By the first two
// a node knows its own entries when they commit.
const entryHeader = 1 + 8 + 4

// batcher packs the waiting commands into entries.
type batcher struct {
	// All batches but the last are full.
	batches         ring.Queue[batch]
	spare           [][]byte
	commands, bytes int
	inflight        int
	// While blocked, a full batch has waited for the window since blockedAt.
	blocked   bool
	blockedAt time.Duration
}

type batch struct {
	entry    []byte
	commands int
	opened   time.Duration
}

func (b *batcher) add(now time.Duration, c kv.Command, value []byte, limits *Batch) {
	size := c.EncodedSize()
	if b.batches.Len() == 0 || !b.batches.Back().fits(size, limits) {
		var entry []byte
		if last := len(b.spare) - 1; last >= 0 {
			entry, b.spare = b.spare[last], b.spare[:last]
		}
		b.batches.Push(batch{entry: dense.Extend(entry[:0], entryHeader), opened: now})
	}
	last := b.batches.Back()
	last.entry = c.Append(dense.Reserve(last.entry, size), value)
	last.commands++
	b.commands++
	b.bytes += size
}

func (b *batch) fits(size int, limits *Batch) bool {
	return b.commands < limits.Size && len(b.entry)-entryHeader+size <= limits.Bytes
}

func (b *batcher) frontIsFull(limits *Batch) bool {
	return b.batches.Len() > 1 || b.batches.Len() == 1 && !b.batches.Front().fits(kv.HeaderSize, limits)
}

func (b *batcher) pop() {
	front := b.batches.Pop()
	b.commands -= front.commands
	b.bytes -= len(front.entry) - entryHeader
	b.spare = append(b.spare, front.entry)
}

func (b *batcher) clear() {
	for b.batches.Len() > 0 {
		b.pop()
	}
	b.inflight = 0
}

// propose hands over the batches that are due and fit in the window, and reports whether any did.
func (n *Node) propose(now time.Duration) (proposed bool) {
	b, limits := &n.batcher, &n.cfg.Batch
	for b.batches.Len() > 0 && b.inflight < limits.Window {
		front := b.batches.Front()
		if now < front.opened+limits.Linger && !b.frontIsFull(limits) {
			break
		}
		front.entry[0] = byte(n.cfg.Replica.ID)
		binary.LittleEndian.PutUint64(front.entry[1:], n.status.Epoch)
		binary.LittleEndian.PutUint32(front.entry[9:], uint32(front.commands))
		if n.replica.Propose(now, front.entry) != nil {
			break // the batch waits for the next Flush
		}
		n.Counters.Batches++
		n.Counters.Batched += uint64(front.commands)
		b.inflight++
		b.pop()
		proposed = true
	}
	n.noteWindow(now, b.inflight >= limits.Window && b.frontIsFull(limits))
	return proposed
}

func (n *Node) noteWindow(now time.Duration, blocked bool) {
	b := &n.batcher
	if b.blocked {
		n.Counters.WindowFull += now - b.blockedAt
	}
	b.blocked, b.blockedAt = blocked, now
}

// lingerDeadline returns when the first batch becomes due, if that is all it waits for.
func (n *Node) lingerDeadline(now time.Duration) time.Duration {
	if b := &n.batcher; b.batches.Len() > 0 && b.inflight < n.cfg.Batch.Window {
		if due := b.batches.Front().opened + n.cfg.Batch.Linger; due > now {
			return due
		}
	}
	return replog.Never
}
