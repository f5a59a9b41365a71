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
func (r *resolver) requests() float64 {
	w := &r.Workload
	rate := w.Rate
	switch {
	case w.Trace != nil:
		return float64(len(w.Trace))
	case w.Clients > 0:
		// No real request takes less, whatever the model's prices.
		const quickest = 100 * time.Microsecond
		clientTrip, commit := r.unloaded()
		rate = float64(w.Clients) / max(quickest, clientTrip+commit).Seconds()
	case w.RampTo != nil:
		rate = max(rate, *w.RampTo)
	}
	for _, f := range r.Faults {
		if f.Rate != nil {
			rate = max(rate, *f.Rate)
		}
	}
	return rate * r.End().Seconds()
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

func (r *resolver) estimate() (f footprint) {
	w, n, nodes := &r.Workload, &r.Node, float64(r.Nodes)
	requests, value := r.requests(), r.meanValue()
	command := kv.HeaderSize + value*(1-w.Mix[workload.Read]-w.Mix[workload.Scan])
	written := requests * command
	// Requests that the leader's link cannot carry, or its CPU take, never reach a log.
	if rate := float64(r.machine.Rate); rate > 0 && r.Nodes > 1 {
		written = min(written, rate*r.End().Seconds())
	}
	if price := r.machine.CPU.Request; price > 0 {
		written = min(written, command*float64(r.End()/price))
	}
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
	open := min(clients*command, float64(n.Batch.Window)*min(float64(n.Batch.Size)*command, max(command, float64(n.Batch.Bytes))))
	log := min(written, between+bytesOf(n.Snapshot.Keep)+open) * (1 + entryBytes/command/float64(n.Batch.Size))
	if r.Restarts() {
		log *= 2 // the simulated disk has a copy
	}
	// A new snapshot overlaps the last, and open entries are in buffers and messages too.
	f.simulated = nodes*(keyBytes*keys+2*f.snapshot+log+2*open) + clients*clientBytes + min(clients*command, node.MaxQueuedBytes)
	f.values = nodes * data
	return f
}
