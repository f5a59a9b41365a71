package live

import (
	"context"
	"runtime"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// run is the process that holds the clients. It is the loop's actor, the director's trial.Cluster
// and the clients' workload.Transport.
type run struct {
	loop
	conditions
	spec     *trial.Spec
	director *trial.Director
	ctx      context.Context
	// fail ends the run with an error that is not the protocol's.
	fail context.CancelCauseFunc

	key       []byte
	addresses []string
	// members is indexed by ID-1.
	members []*member
	links   netem.ClientLinks
	values  kv.Values

	// planned is when the clients next wanted a turn, and generator how late they got it.
	planned   time.Duration
	generator lateness
	// done is closed when the run has ended, at endedAt.
	done    chan struct{}
	ended   bool
	endedAt time.Duration
}

func (r *run) receive(now time.Duration, f frame) error {
	switch f.kind {
	case repliesFrame:
		for rest := f.body; len(rest) > 0 && !r.ended; {
			reply, next, err := nextReply(rest)
			if err != nil || int(reply.Hint) > len(r.members) {
				return errBadFrame
			}
			reply.From, rest = f.from, next
			r.director.Pool.Deliver(now, reply)
		}
	case digestsFrame:
		for rest := f.body; len(rest) >= 16; rest = rest[16:] {
			r.director.Monitor.Applied(f.from, le.Uint64(rest), le.Uint64(rest[8:]))
		}
	case controlFrame:
		return r.hear(now, r.members[f.from-1], f.body)
	default:
		return errBadFrame
	}
	return nil
}

func (r *run) finishTurn(now time.Duration) time.Duration {
	if r.ended {
		return replog.Never
	}
	d := r.director
	if d.Next() <= now {
		d.Fire(now)
	}
	if r.planned <= now {
		r.generator.record(now - r.planned)
	}
	d.Pool.Wake(now)
	for _, m := range r.members {
		if m.life != nil {
			m.life.flush()
		}
	}
	if d.Done(now) {
		r.ended, r.endedAt = true, now
		close(r.done)
	}
	r.planned = d.Pool.Deadline()
	return min(r.planned, d.Next(), r.spec.End())
}

func (r *run) outcome() trial.Outcome {
	outcome := r.director.Finish(r.endedAt)
	if outcome.Violation != "" {
		return outcome
	}
	late := r.late.p99()
	for _, m := range r.members {
		late = max(late, m.late)
	}
	if late > 0 {
		outcome.Metrics["emulator_late_ms"] = float64(late) / 1e6
	}
	if r.spec.Workload.Clients == 0 {
		outcome.Metrics["generator_late_ms"] = float64(r.generator.p99()) / 1e6
	}
	return outcome
}

func (r *run) Request(now time.Duration, to replog.ID, region int, c kv.Command) {
	l := r.members[to-1].life
	if l == nil || l.conn == nil {
		return
	}
	// A burst of large values goes out in parts, or one turn would buffer it all.
	if len(l.filling) >= chunkSize {
		l.flush()
	}
	if len(l.filling) == 0 && l.congested() {
		return
	}
	if delay, arrives := r.links.ToNode(region, r.Seats[to-1]); arrives {
		l.extend(requestsFrame, byte(region), r.stamp(now, now+delay))
		l.filling = c.Append(l.filling, r.values.For(c))
	}
}

func (r *run) order(id replog.ID, o order) {
	if l := r.members[id-1].life; l != nil {
		l.send(controlFrame, 0, 0, mustJSON(o))
	}
}

func (r *run) Start(_ time.Duration, id replog.ID, seat int, cfg node.Config) {
	if r.Seats[id-1] == 0 {
		r.Seats[id-1] = seat
		r.Condition(r.Hardware, r.Barriers)
	}
	if m := r.members[id-1]; m.life == nil {
		r.launch(m)
	}
	o := &opening{Protocol: r.spec.Protocol.Name, Config: cfg, Seed: r.spec.Seed, Pace: r.spec.Pace(id), Conditions: r.conditions}
	if r.shared {
		o.Zero = &r.zero
	}
	r.order(id, order{Open: o})
	r.members[id-1].life.opened = true
}

func (r *run) Crash(_ time.Duration, id replog.ID) {
	m := r.members[id-1]
	m.life.cancel()
	m.past.Add(m.present, 1)
	m.life, m.present = nil, trial.Usage{}
	m.commands <- command{Kill: true}
}

func (r *run) Pause(_ time.Duration, id replog.ID, paused bool) {
	r.members[id-1].commands <- command{Pause: &paused}
}

func (r *run) Stall(_ time.Duration, id replog.ID, stalled bool) { r.order(id, order{Stall: &stalled}) }

func (r *run) Condition(hardware netem.Hardware, barriers netem.Barriers) {
	r.Hardware, r.Barriers = hardware, barriers
	for _, m := range r.members {
		if m.life != nil && m.life.opened {
			r.order(m.id, order{Conditions: &r.conditions})
		}
	}
}

func (r *run) Transfer(_ time.Duration, at, to replog.ID) { r.order(at, order{Transfer: to}) }

func (r *run) Replace(_ time.Duration, at, old, learner replog.ID) {
	r.order(at, order{Replace: &[2]replog.ID{old, learner}})
}

// Writing names nobody: a sync is over before word of it could arrive.
func (r *run) Writing() replog.Set { return 0 }

func (r *run) Usage(time.Duration) []trial.Usage {
	usage, machine := make([]trial.Usage, len(r.members)), cpuTime()
	for i, m := range r.members {
		usage[i] = m.past
		usage[i].Add(m.present, 1)
		machine += usage[i].CPU
	}
	// Where processes outnumber cores, it is the machine that runs out of CPU, not one of them.
	for i := 0; i < len(usage) && r.shared && r.spec.Nodes >= runtime.NumCPU(); i++ {
		usage[i].CPU = machine / time.Duration(runtime.NumCPU())
	}
	return usage
}
