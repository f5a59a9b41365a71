// Package sim runs a trial in virtual time. A run is a pure function of its trial.Spec.
//
// Each node's CPU, disk and outgoing link are queues. A node works in turns: it takes what has
// arrived, pays for each item on its own clock, and its output leaves when that clock says.
package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/internal/timeq"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

type world struct {
	spec     *trial.Spec
	director *trial.Director
	tracer   *trace.Recorder
	hardware netem.Hardware
	barriers netem.Barriers
	// hosts is indexed by ID-1.
	hosts   []*host
	buffers buffers

	replies timeq.Queue[reply]
	clients netem.ClientLinks
	// regions holds each client's present region.
	regions  []uint8
	values   kv.Values
	random   *rand.Rand
	progress progress
	// acting is the node that was last called.
	acting replog.ID
}

type reply struct {
	kv.Reply
	departs time.Duration
}

// Run simulates a trial. A safety violation, or a panic in a protocol, is an Outcome and not an
// error. The tracer may be nil.
func Run(ctx context.Context, spec *trial.Spec, tracer *trace.Recorder) (outcome trial.Outcome, err error) {
	w := &world{spec: spec, tracer: tracer, random: seeds.Stream(spec.Seed, "crashes")}
	w.clients = netem.NewClientLinks(&w.hardware, spec.Seed)
	w.progress = newProgress(&spec.Workload)
	if w.director, err = trial.NewDirector(spec, w, w); err != nil {
		return outcome, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			w.director.Monitor.Fail(fmt.Errorf("node %d stopped: %w", w.acting, trial.Panicked(cause)))
			outcome = w.director.Finish(0)
		}
	}()
	w.director.Tracer = tracer
	w.director.Begin()
	end, err := w.loop(ctx)
	if err != nil {
		return outcome, err
	}
	return w.director.Finish(end), nil
}

// A turn with large values can take milliseconds.
const turnsPerCancelCheck = 256

func (w *world) loop(ctx context.Context) (now time.Duration, err error) {
	d, end := w.director, w.spec.End()
	var turns uint
	for !d.Done(now) {
		// At equal times faults come first, then clients, so a node finds all of an instant's requests.
		faultAt, clientAt := d.Next(), min(w.replies.Next(), d.Pool.Deadline())
		next := min(faultAt, clientAt, end)
		var first *host
		for _, h := range w.hosts {
			if h != nil && h.next < next {
				first, next = h, h.next
			}
		}
		now = max(now, next)
		switch {
		case first != nil:
			first.turn(now)
		case faultAt <= now:
			d.Fire(now)
		default:
			for w.replies.Next() <= now {
				if r := w.replies.Pop(); r.From != replog.None {
					d.Pool.Deliver(now, r.Reply)
				}
			}
			d.Pool.Wake(now)
		}
		if w.progress.turn(now) {
			return now, ErrTimeStandsStill
		}
		if turns++; turns%turnsPerCancelCheck == 0 && ctx.Err() != nil {
			return now, ctx.Err()
		}
	}
	return now, nil
}

// Request implements workload.Transport.
func (w *world) Request(now time.Duration, to replog.ID, region int, c kv.Command) {
	w.progress.request(now, c)
	if int(c.Client) >= len(w.regions) {
		w.regions = dense.Extend(w.regions, int(c.Client)+1)
	}
	w.regions[c.Client] = uint8(region)
	h := w.hosts[to-1]
	if delay, arrives := w.clients.ToNode(region, h.seat); arrives && h.requests.Len() < maxInbox {
		h.requests.Push(now+delay, c)
		h.expect(now + delay)
	}
}
