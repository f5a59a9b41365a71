// Package node is the one driver: all that stands between clients and a replica, for every
// protocol, in the simulator and live. It owns batching, the window, admission, group commit,
// applying, replies, redirects and the snapshot policy.
//
// Like a replica it is passive. A world feeds it a turn's inputs and then calls Flush.
package node

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

// Node drives one replica.
type Node struct {
	Counters Counters

	cfg     Config
	world   World
	replica replog.Replica
	// status is as of the last Drain, and deadline is the replica's.
	status   replog.Status
	deadline time.Duration
	// heardFrom have sent an append or a heartbeat since then. heardEpoch is the last such epoch.
	heardFrom  replog.Set
	heardEpoch uint64

	store   *kv.Store
	applied uint64
	// waiting holds, by client, the request that this node owes a reply, or zero.
	waiting []uint32
	owed    int

	batcher   batcher
	reads     reads
	disk      groupCommit
	snapshots snapshots
	orders    orders
}

// groupCommit lets one sync cover all writes before it.
type groupCommit struct {
	// written >= wanted, the last write that needs a sync. covered is the last in a sync so far.
	written, wanted, covered uint64
	syncing                  bool
	since                    time.Duration
}

// stallTimeouts is how many election timeouts a leader's sync may take before it falls silent.
const stallTimeouts = 3

// Open starts a node from the records that survived. Call Flush next.
func Open(protocol replog.Protocol, cfg Config, records [][]byte, world World) (*Node, error) {
	replica, err := protocol.Open(cfg.Replica, records)
	if err != nil {
		return nil, err
	}
	return &Node{cfg: cfg, world: world, replica: replica, store: kv.NewStore(cfg.Store), deadline: replog.Never}, nil
}

// Status returns the replica's status as of the last Flush.
func (n *Node) Status() replog.Status { return n.status }

// Receive takes a peer's message. Errors are as for replog.Replica.Step.
func (n *Node) Receive(now time.Duration, from replog.ID, kind replog.Kind, msg []byte) error {
	if err := n.replica.Step(now, from, msg); err != nil {
		return err
	}
	if kind == replog.Append || kind == replog.Heartbeat {
		n.heardFrom = n.heardFrom.With(from)
	}
	return nil
}

// Synced ends the sync that World.Sync started.
func (n *Node) Synced(now time.Duration) {
	n.disk.syncing = false
	n.replica.Synced(now, n.disk.covered)
}

// Flush acts on the inputs since the last call, and returns when to call it next at the latest.
// After an error the node must not be used again.
func (n *Node) Flush(now time.Duration) (deadline time.Duration, err error) {
	if now >= n.deadline {
		n.replica.Wake(now)
	}
	for again := true; again; {
		if err := n.drain(now); err != nil {
			return 0, err
		}
		again = n.maybeSnapshot()
		if n.status.Role == replog.Leader {
			again = n.followOrders(now) || again
			again = n.propose(now) || again
			again = n.confirmReads(now) || again
		}
	}
	if d := &n.disk; !d.syncing && d.wanted > d.covered {
		d.syncing, d.covered, d.since = true, d.written, now
		n.Counters.Syncs++
		n.world.Sync()
	}
	return min(n.deadline, n.lingerDeadline(now)), nil
}

func (n *Node) drain(now time.Duration) error {
	out := n.replica.Drain(now)
	n.deadline = out.Deadline
	// A leader whose disk has stalled could hold its followers with heartbeats for ever, and
	// never apply an entry. Its silence lets them elect another.
	stalled := n.disk.syncing && n.status.Role == replog.Leader && now-n.disk.since > stallTimeouts*n.cfg.Replica.Election.Timeout
	for i := 0; i < len(out.Messages) && !stalled; i++ {
		m := out.Messages[i]
		n.Counters.Messages[m.Kind]++
		n.Counters.Bytes[m.Kind] += uint64(len(m.Data))
		n.world.Send(m)
	}
	for _, w := range out.Writes {
		n.disk.written = w.Seq
		if w.Sync {
			n.disk.wanted = w.Seq
		}
		n.world.Write(w)
	}
	if err := n.apply(out); err != nil {
		return err
	}
	n.serveReads(out.Grants)
	n.snapshots.wanted = n.snapshots.wanted || out.WantSnapshot
	if out.Snapshot != nil {
		// It may have swallowed this node's own entries, which would never leave the window.
		n.abandonWork(now)
	}
	n.noteStatus(now, n.replica.Status())
	return nil
}

func (n *Node) noteStatus(now time.Duration, status replog.Status) {
	old := n.status
	n.status = status
	if status.Role != old.Role || status.Epoch != old.Epoch {
		n.abandonWork(now)
	}
	if status.Role != old.Role || status.Epoch != old.Epoch || status.Stage != old.Stage || status.Voters != old.Voters {
		n.world.Observe(Event{StatusChanged, status})
	}
	if status.Epoch > n.heardEpoch && n.heardFrom.Has(status.Leader) {
		n.heardEpoch = status.Epoch
		n.world.Observe(Event{HeardLeader, status})
	}
	n.heardFrom = 0
}
