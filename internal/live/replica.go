package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/internal/wal"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// replica is one node's process. It is the loop's actor and the node's node.World.
type replica struct {
	loop
	boot
	protocols []replog.Protocol
	// node is nil before the order to open, and after a failure.
	node *node.Node
	// opened is closed by that order. Until then, peers' messages wait in their sockets.
	opened chan struct{}
	// turnAt is the time of the present turn.
	turnAt time.Duration
	pace   float64

	conditions
	port    *netem.Port
	clients netem.ClientLinks
	regions []uint8
	// run leads to the clients. peers and bulk, for snapshots, are indexed by ID-1, and nil while
	// there is no connection.
	run         *outlet
	peers, bulk []*outlet

	log     *wal.Log
	records [][]byte
	syncs   chan *wal.Batch
	// stalled keeps a batch from the disk. It then waits in withheld.
	stalled             bool
	withheld            *wal.Batch
	syncBegan, diskBusy time.Duration

	digests    []byte
	nextReport time.Duration
}

func (r *replica) local(now time.Duration) time.Duration { return time.Duration(float64(now) * r.pace) }

func (r *replica) report(what report) { r.run.send(controlFrame, 0, 0, mustJSON(what)) }

// halt stops the node, and leaves it to the run to say why and to end the process.
func (r *replica) halt(why report) {
	r.node = nil
	r.report(why)
}

// haltOnPanic is deferred around calls of the protocol.
func (r *replica) haltOnPanic() {
	if cause := recover(); cause != nil {
		r.halt(report{Violation: trial.Panicked(cause).Error()})
	}
}

func (r *replica) receive(now time.Duration, f frame) error {
	defer r.haltOnPanic()
	r.turnAt = now
	switch fromRun := f.from == replog.None; {
	case fromRun && f.kind == controlFrame:
		var o order
		if err := json.Unmarshal(f.body, &o); err != nil {
			return err
		}
		r.obey(o)
	case r.node == nil:
	case fromRun && f.kind == requestsFrame && int(f.tag) < len(r.Hardware.ToClient):
		return r.request(r.local(now), f)
	case !fromRun && f.kind == messageFrame && replog.Kind(f.tag) < replog.KindCount:
		err := r.node.Receive(r.local(now), f.from, replog.Kind(f.tag), f.body)
		if err != nil && !errors.Is(err, replog.ErrMalformed) {
			r.halt(report{Violation: err.Error()})
		}
		return err
	default:
		return errBadFrame
	}
	return nil
}

func (r *replica) request(now time.Duration, f frame) error {
	for rest := f.body; len(rest) > 0; {
		c, value, next, err := kv.Decode(rest)
		if err != nil {
			return err
		}
		if int(c.Client) >= len(r.regions) {
			r.regions = dense.Extend(r.regions, int(c.Client)+1)
		}
		r.regions[c.Client], rest = f.tag, next
		r.node.Request(now, c, value)
	}
	return nil
}

func (r *replica) obey(o order) {
	switch {
	case o.Conditions != nil:
		r.conditions = *o.Conditions
	case o.Stall != nil:
		r.stalled = *o.Stall
		r.offerBatch()
	case r.node == nil:
	case o.Transfer != replog.None:
		r.node.Transfer(o.Transfer)
	case o.Replace != nil:
		r.node.Replace(o.Replace[0], o.Replace[1])
	}
}

// open comes before the first turn.
func (r *replica) open(o *opening) (err error) {
	at := slices.IndexFunc(r.protocols, func(p replog.Protocol) bool { return p.Name == o.Protocol })
	if at < 0 {
		return fmt.Errorf("its program has no protocol %s; start it from the same program as the run", o.Protocol)
	}
	c := clock{zero: time.Now(), shared: o.Zero != nil}
	if c.shared {
		c.zero = c.zero.Add(o.Zero.Sub(c.zero)) // this keeps the monotonic reading
	}
	r.conditions, r.pace = o.Conditions, o.Pace
	r.port, r.clients = netem.NewPort(&r.Hardware, r.Seats[r.ID-1], o.Seed), netem.NewClientLinks(&r.Hardware, o.Seed+uint64(r.ID))
	o.Config.Replica.Now = r.local(c.now())
	if r.node, err = node.Open(r.protocols[at], o.Config, r.records, r); err != nil {
		return err
	}
	r.records = nil
	r.begin(c)
	return nil
}

func (r *replica) finishTurn(now time.Duration) time.Duration {
	r.turnAt = now
	next := r.flush(now)
	// Replies go first: a client waits for them, and nobody for the news of a commit.
	r.run.flush()
	for _, outlets := range [][]*outlet{r.peers, r.bulk} {
		for _, o := range outlets {
			if o != nil {
				o.flush()
			}
		}
	}
	return next
}

// flush returns when the node needs its next turn.
func (r *replica) flush(now time.Duration) (next time.Duration) {
	defer r.haltOnPanic()
	if next = replog.Never; r.node == nil { // a panic returns this too
		return next
	}
	deadline, err := r.node.Flush(r.local(now))
	if now >= r.nextReport {
		r.reportUsage(now)
	}
	if next = r.nextReport; err != nil {
		r.halt(report{Violation: err.Error()})
	} else if deadline != replog.Never {
		next = min(next, time.Duration(float64(deadline)/r.pace)+1)
	}
	return next
}

func (r *replica) reportUsage(now time.Duration) {
	r.nextReport = now + reportEvery
	r.run.send(digestsFrame, 0, 0, r.digests)
	r.digests = r.digests[:0]
	r.report(report{Late: r.late.p99(), Usage: &trial.Usage{
		Counters: r.node.Counters, CPU: cpuTime(), Link: r.port.Busy - r.port.Backlog(now), Disk: r.diskBusy,
	}})
}
