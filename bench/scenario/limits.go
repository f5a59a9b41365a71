package scenario

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

const (
	// maxEvents keeps one trial within hours of work.
	maxEvents = 1e10
	// maxSnapshot is the most that one message can hold.
	maxSnapshot = 2 << 30
)

func (r *resolver) checkLimits() error {
	firings, _, scheduleErr := r.Schedule()
	requests := r.requests(firings)
	if r.Workload.Clients == 0 && requests > maxEvents {
		return r.stated.blame("workload.rate", "duration").errorf("a trial would have %.2g requests, and the limit is 10^10; lower the rate or the duration", requests)
	}
	if beats := float64(r.End()/r.Node.Replica.Election.Heartbeat) * float64(r.Nodes); beats > maxEvents/10 {
		return r.stated.blame("election.heartbeat", "election.timeout", "duration").errorf("a trial would have %.2g heartbeats, and the limit is 10^9; raise the heartbeat or lower the duration", beats)
	}
	if scheduleErr != nil {
		return r.stated.blame("faults").errorf("%v", scheduleErr)
	}
	if r.footprint = r.estimate(requests); r.footprint.snapshot > maxSnapshot {
		return blameData(r.stated).errorf("a node's snapshot would have %s, and the limit is 2 GiB; %s", humanize.IBytes(uint64(r.footprint.snapshot)), lessData)
	}
	return nil
}

const lessData = "lower workload.keys, workload.value or the load"

func blameData(d document) value {
	return d.blame("workload.keys", "workload.value", "workload.ycsb", "workload.trace", "workload.clients", "workload.rate", "nodes", "snapshot.bytes", "batch.window")
}

// ErrMemory marks a refusal that a larger machine would not make.
var ErrMemory = errors.New("too large for this machine")

// Memory estimates the bytes that a trial holds at its peak, or refuses it if they exceed limit.
// A live trial also keeps the bytes of values.
func (s *Setting) Memory(live bool, limit int64) (int64, error) {
	need := s.footprint.simulated
	if live {
		need += s.footprint.values
	}
	if need > float64(limit) {
		return 0, fmt.Errorf("%w: %w", ErrMemory, blameData(s.stated).errorf("a trial would need about %s of memory, and the limit here is %s; %s",
			humanize.IBytes(uint64(need)), humanize.IBytes(uint64(limit)), lessData))
	}
	return int64(need), nil
}
