package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/workload"
)

// footprint is a trial's size in bytes, as far as its settings tell.
type footprint struct {
	// simulated is the heap of a simulation, and values what live stores add to it.
	simulated, values float64
	// snapshot is one node's, or zero if none is ever taken.
	snapshot float64
}

// Overheads in memory, rounded up: of a key in a store, a log entry, and a client with its sessions.
const keyBytes, entryBytes, clientBytes = 16, 200, 400

// requests returns the most that a trial can have.
func (r *resolver) requests(firings []netem.Firing) float64 {
	w := &r.Workload
	rate := w.Rate
	switch {
	case w.Trace != nil:
		return float64(len(w.Trace))
	case w.Clients > 0:
		// No real request takes less, whatever the model's prices.
		const quickest = 100 * time.Microsecond
		rate = float64(w.Clients) / max(quickest, r.clientTrip+r.commit).Seconds()
	case w.RampTo != nil:
		rate = max(rate, *w.RampTo)
	}
	total := rate * r.End().Seconds()
	for _, f := range firings {
		if raised := r.Faults[f.Fault].Rate; raised != nil {
			// A raised rate counts to the run's end, until its own end takes the rest back.
			extra := max(0, *raised-rate) * max(0, r.End()-f.At).Seconds()
			if f.Ends {
				extra = -extra
			}
			total += extra
		}
	}
	return total
}

// capacity returns the most bytes a second that can reach a log, given the size of a command and
// of a full entry.
func (r *resolver) capacity(command, entry float64) float64 {
	capacity := min(command/r.machine.CPU.Request.Seconds(), entry*float64(r.Node.Batch.Window)/r.commit.Seconds()) // infinite where free
	if link := float64(r.machine.Rate); link > 0 {
		capacity = min(capacity, link/float64(r.Nodes-1))
	}
	if disk := float64(r.machine.Disk.Rate); disk > 0 {
		capacity = min(capacity, disk)
	}
	return capacity
}

// meanValue returns the bytes of an average write.
func (r *resolver) meanValue() (bytes float64) {
	for _, v := range r.Workload.Values {
		bytes += v.Share * float64(v.Bytes)
	}
	if sized := float64(r.recorded.sized); sized > 0 {
		bytes += (r.recorded.bytes - sized*bytes) / float64(len(r.recorded.arrivals))
	}
	return bytes
}

func (r *resolver) estimate(requests float64) (f footprint) {
	w, n, nodes := &r.Workload, &r.Node, float64(r.Nodes)
	value := r.meanValue()
	command := kv.HeaderSize + value*(1-w.Mix[workload.Read]-w.Mix[workload.Scan])
	entry := min(float64(n.Batch.Size)*command, max(command, float64(n.Batch.Bytes)))
	written := min(requests*command, r.capacity(command, entry)*r.End().Seconds())
	requests = written / command

	keys := float64(max(w.Keys, r.recorded.keys)) + w.Mix[workload.Insert]*requests
	data := min(keys*value, written)
	if w.RecordBytes > 0 {
		data = keys * float64(w.RecordBytes)
	}
	state, bytesOf := data+keyBytes*keys, func(commands int) float64 { return min(float64(commands)*command, float64(n.Snapshot.Bytes)) }
	between := bytesOf(n.Snapshot.Every)
	if n.Snapshot.Amortize {
		between = max(between, 2*state)
	}
	if written >= between || slices.ContainsFunc(r.Faults, func(f netem.Fault) bool { return f.Kind == netem.Replace }) {
		f.snapshot = state
	}
	clients := min(requests, float64(cmp.Or(w.Clients, w.Pool)))
	open := min(clients*command, float64(n.Batch.Window)*entry)
	// Batches fill only as far as the window makes commands wait.
	batch := min(entry, max(command, written/r.End().Seconds()*(r.commit.Seconds()/float64(n.Batch.Window)+n.Batch.Linger.Seconds())))
	log := min(written, between+bytesOf(n.Snapshot.Keep)+open) * (1 + entryBytes/batch)
	if r.Restarts() {
		log *= 2 // the simulated disk has a copy
	}
	// A new snapshot overlaps the last, and open entries are in buffers and messages too.
	f.simulated = nodes*(keyBytes*keys+2*f.snapshot+log+2*open) + clients*clientBytes + min(clients*command, node.MaxQueuedBytes)
	f.values = nodes * data
	return f
}
