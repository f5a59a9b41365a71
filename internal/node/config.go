package node

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

// Config is everything that a node is started with.
type Config struct {
	Replica  replog.Config
	Batch    Batch
	Snapshot SnapshotPolicy
	// IndexReads serves reads through replog.Reader instead of the log.
	IndexReads bool
	Store      kv.Config
}

// Batch says how commands become log entries.
type Batch struct {
	// Size and Bytes cap an entry. One command always fits.
	Size, Bytes int
	// Linger is how long a part-filled batch may wait, from its first command.
	Linger time.Duration
	// Window caps the entries that are proposed and not yet committed.
	Window int
	// Queue caps the commands that wait. More are refused.
	Queue int
}

// SnapshotPolicy says when to take a snapshot, and how much log to keep behind it.
type SnapshotPolicy struct {
	// Every and Keep count commands. Bytes caps both.
	Every, Keep, Bytes int
	// Amortize puts a snapshot off until the log has grown by twice the size of the state, so that a
	// large store does not make each command dearer.
	Amortize bool
}

// World is what a node runs in. It moves bytes and nothing else. Slices are valid during the call.
type World interface {
	Send(m replog.Message)
	Write(w replog.Write)
	// Sync starts to make all writes so far durable, and calls Node.Synced when they are.
	// There is one at a time.
	Sync()
	Reply(r kv.Reply, value []byte)
	// Applying comes before the commands of an entry are applied.
	Applying(commands int)
	// Applied gives the digest of the state after an entry.
	Applied(index, digest uint64)
	Observe(e Event)
}

// Event is a change that the measurements care about.
type Event struct {
	Kind   EventKind
	Status replog.Status
}

// EventKind tells Events apart.
type EventKind uint8

const (
	// StatusChanged is a new role, stage, epoch or membership.
	StatusChanged EventKind = iota
	// HeardLeader is the first append or heartbeat of an epoch.
	HeardLeader
)

// Counters add up what a node has done since it started.
type Counters struct {
	// Messages and Bytes count what it sent to peers, by kind.
	Messages, Bytes [replog.KindCount]uint64
	Syncs           uint64
	// Batches and Batched count the entries that it proposed, and their commands.
	Batches, Batched uint64
	// Snapshots counts those taken, Installs those received or recovered.
	Snapshots, Installs uint64
	// WindowFull is the time for which a full batch waited for room in the window.
	WindowFull time.Duration
}

// Add adds sign times other, where sign is 1 or -1.
func (c *Counters) Add(other Counters, sign int) {
	factor := uint64(sign)
	for kind := range c.Messages {
		c.Messages[kind] += factor * other.Messages[kind]
		c.Bytes[kind] += factor * other.Bytes[kind]
	}
	c.Syncs += factor * other.Syncs
	c.Batches += factor * other.Batches
	c.Batched += factor * other.Batched
	c.Snapshots += factor * other.Snapshots
	c.Installs += factor * other.Installs
	c.WindowFull += time.Duration(sign) * other.WindowFull
}
