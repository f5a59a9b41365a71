package node

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

// MaxQueuedBytes caps the waiting commands beside Batch.Queue, which large values would outgrow.
const MaxQueuedBytes = 256 << 20

// Request takes a client's command, with its value if it writes. A retry of a write that has taken
// effect goes through the log again: to answer it from memory would pass for service in an outage.
func (n *Node) Request(now time.Duration, c kv.Command, value []byte) {
	if n.status.Role != replog.Leader {
		n.refuse(c.Request, kv.NotLeader)
		return
	}
	if int(c.Client) >= len(n.waiting) {
		n.waiting = dense.Extend(n.waiting, int(c.Client)+1)
	}
	waiting := &n.waiting[c.Client]
	if *waiting >= c.Seq {
		return // a retry of what is already under way
	}
	if n.batcher.commands+n.reads.queue.Len() >= n.cfg.Batch.Queue || n.batcher.bytes >= MaxQueuedBytes {
		n.refuse(c.Request, kv.Overloaded)
		return
	}
	if *waiting == 0 {
		n.owed++
	}
	*waiting = c.Seq
	if n.cfg.IndexReads && c.Op.IsRead() {
		n.reads.queue.Push(c)
	} else {
		n.batcher.add(now, c, value, &n.cfg.Batch)
	}
}

func (n *Node) refuse(request kv.Request, verdict kv.Verdict) {
	n.world.Reply(kv.Reply{Request: request, Answer: kv.Answer{Verdict: verdict, From: n.cfg.Replica.ID, Hint: n.status.Leader}}, nil)
}

func (n *Node) awaits(c kv.Command) bool {
	return int(c.Client) < len(n.waiting) && n.waiting[c.Client] == c.Seq
}

func (n *Node) answer(c kv.Command, result kv.Result, value []byte) {
	n.waiting[c.Client] = 0
	n.owed--
	n.world.Reply(kv.Reply{Result: result, Request: c.Request, Answer: kv.Answer{From: n.cfg.Replica.ID}}, value)
}

// abandonWork empties the queues and the window when their fate can no longer be known, and tells
// the clients, whose retries are safe.
func (n *Node) abandonWork(now time.Duration) {
	n.noteWindow(now, false)
	n.batcher.clear()
	n.reads = reads{}
	for client := 0; n.owed > 0; client++ {
		if seq := n.waiting[client]; seq != 0 {
			n.waiting[client] = 0
			n.owed--
			n.refuse(kv.Request{Client: uint32(client), Seq: seq}, kv.NotLeader)
		}
	}
}
