package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/election"
)

// schedule is a scenario file, in lines.
type schedule struct{ settings, faults []string }

func (s schedule) String() string {
	text := strings.Join(s.settings, "\n") + "\nfaults:\n"
	for _, fault := range s.faults {
		text += "  - {" + fault + "}\n"
	}
	return text
}

const (
	// timeout is the election timeout. The faults begin within chaos, which spans many of them.
	timeout = 20 * time.Millisecond
	chaos   = 15 * timeout
)

type drawer struct {
	*rand.Rand
	schedule
	can   replog.Abilities
	nodes int
	// replaces says that the schedule may change members. It then loses no node for good.
	replaces bool
}

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawer) between(low, high time.Duration) time.Duration {
	return (low + time.Duration(d.Int64N(int64(high-low)))).Round(time.Microsecond)
}

func (d *drawer) set(key string, choices ...any) {
	d.settings = append(d.settings, fmt.Sprint(key, ": ", pick(d, choices...)))
}

func (d *drawer) fault(at, length time.Duration, format string, args ...any) {
	line := fmt.Sprintf("at: %v, ", at) + fmt.Sprintf(format, args...)
	if length > 0 {
		line += fmt.Sprintf(", for: %v", length)
	}
	d.faults = append(d.faults, line)
}

func draw(protocol replog.Protocol, can replog.Abilities, seed uint64) schedule {
	d := &drawer{Rand: seeds.Stream(seed, "verify"), can: can}
	d.nodes = pick(d, 1, 2, 3, 3, 3, 3, 3, 3, 4, 5, 5, 5, 6, 7)
	d.replaces = can.Replace && d.IntN(4) == 0
	d.set("protocols", "["+protocol.Name+"]")
	d.set("seed", seed)
	d.drawCluster(protocol)
	d.drawLoad(protocol)
	d.drawNetwork()
	// Each seed has only some sorts of fault, so that each gets runs in which it is frequent.
	motifs := slices.DeleteFunc(d.motifs(), func(motif) bool { return d.IntN(2) == 0 })
	for range min(len(motifs)*3, 3+d.IntN(10)) {
		pick(d, motifs...)(d.between(0, chaos))
	}
	if !d.replaces && !protocol.FixedLeader && d.IntN(3) == 0 {
		for _, seat := range d.Perm(d.nodes)[:d.IntN((d.nodes+1)/2)] {
			d.fault(d.between(chaos/2, chaos), 0, "crash: %d", seat+1)
		}
	}
	return d.schedule
}

func (d *drawer) drawCluster(protocol replog.Protocol) {
	d.set("nodes", d.nodes)
	d.set("trials", 1)
	d.set("warmup", "0s")
	d.set("duration", chaos+6*timeout)
	d.set("drain", 1000*timeout)
	d.set("election.timeout", timeout)
	d.set("election.spread", timeout/2, timeout)
	d.set("election.heartbeat", timeout/2, timeout/3, timeout/4)
	d.set("election.prevote", true, false)
	d.set("election.check_quorum", true, false)
	d.set("election.reset", election.ResetOnTerm, election.ResetOnVote)
	if protocol.Leaderless || d.IntN(3) == 0 {
		d.set("election.backoff", "{policy: exponential, base: 4ms, max: 60ms}")
	}
	// With more, one node's longest wait could be below another's shortest. Without pre-vote, a Raft
	// node that is behind would then restart the others' timers for ever.
	d.set("clock.drift", "0%", "1%", "10%")
	d.set("batch.size", 1, 1, 2, 4)
	d.set("batch.window", 1, 2, 4, 8)
	d.set("batch.queue", 2, 100)
	d.set("batch.linger", "0s", "0s", "1ms")
	d.set("replication.message_bytes", 1, 100, 1000)
	d.set("replication.inflight", 1, 3, 64)
	d.set("snapshot.every", 1, 3, 10, 1000)
	d.set("snapshot.keep", 0, 2, 20)
	for _, key := range protocol.Keys {
		if len(key.Choices) > 0 {
			d.set(protocol.Name+"."+key.Name, pick(d, key.Choices...))
		}
	}
}

func (d *drawer) drawLoad(protocol replog.Protocol) {
	busiest := 400
	if d.replaces {
		busiest = 200 // at the tiniest limits, a new node could never catch up with more
	}
	d.set("workload.rate", 100, 200, busiest)
	d.set("workload.pool", 2, 4, 6)
	d.set("workload.keys", 1, 2, 4)
	d.set("workload.value", 8)
	d.set("workload.reads", "0%", "30%", "60%")
	d.set("workload.timeout", timeout/4, timeout/2, 2*timeout)
	d.set("workload.backoff", "{base: 2ms, max: 10ms}")
	if d.can.Reads {
		d.set("reads", "log", "index", "index")
	}
	if protocol.Leaderless {
		d.set("workload.proposers", 1+d.IntN(d.nodes))
	}
}

func (d *drawer) drawNetwork() {
	d.set("network.delay", "300us", "100us..2ms")
	d.set("disk.sync", "200us", "100us..3ms", "{p50: 500us, p99: 8ms}")
	d.set("disk.torn", "0%", "50%")
	d.set("network.min_rto", timeout/4)
	if d.IntN(4) > 0 {
		d.set("network.transport", "datagram")
		d.set("network.reorder_by", timeout/4, 3*timeout)
		d.fault(0, chaos, "set: {network.duplicate: %s, network.reorder: %s}", pick(d, "0%", "10%"), pick(d, "0%", "3%", "20%"))
	}
	d.fault(0, chaos, "set: {network.loss: %s, network.client_loss: %s}", pick(d, "0%", "0%", "3%", "15%"), pick(d, "0%", "10%"))
}
