package trial

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
	"github.com/quorumlab/quorumlab/workload"
)

// Cluster is the nodes of a world, as far as faults need them.
type Cluster interface {
	// Start starts a node, from its disk if it has run before.
	Start(now time.Duration, id replog.ID, seat int, cfg node.Config)
	Crash(now time.Duration, id replog.ID)
	Pause(now time.Duration, id replog.ID, paused bool)
	Stall(now time.Duration, id replog.ID, stalled bool)
	// Condition changes the surroundings of all nodes.
	Condition(hardware netem.Hardware, barriers netem.Barriers)
	Transfer(now time.Duration, at, to replog.ID)
	Replace(now time.Duration, at, old, learner replog.ID)
	// Writing returns the nodes that are in mid-sync, where the world can tell.
	Writing() replog.Set
	// Usage returns what each node has used so far, by ID-1.
	Usage(now time.Duration) []Usage
}

// Director runs a trial: it starts the nodes, injects the faults, and owns clients and monitor.
type Director struct {
	Monitor *Monitor
	Pool    *workload.Pool
	// Tracer, if not nil, is told of each fault.
	Tracer *trace.Recorder

	spec    *Spec
	cluster Cluster
	random  *rand.Rand
	firings []netem.Firing
	// marks are the ends of the window that have yet to pass.
	marks    []time.Duration
	episodes []episode
	hardware netem.Hardware
	// sets are the Set faults that hardware reflects.
	sets []int

	// members is indexed by ID-1, and seated by seat-1.
	members []member
	seated  []replog.ID
	// replacing holds the seats to replace. The first is under way, with joiner as its new node.
	replacing []int
	joiner    replog.ID
}

// member counts the faults on a node, which may overlap.
type member struct {
	seat, lives             int
	crashes, pauses, stalls int
	retired                 bool
}

func (m *member) up() bool { return m.lives > 0 && m.crashes == 0 && !m.retired }

// NewDirector prepares a trial. Nothing starts until Begin.
func NewDirector(spec *Spec, cluster Cluster, transport workload.Transport) (*Director, error) {
	firings, nodes, err := spec.Schedule()
	if err != nil {
		return nil, err
	}
	window := spec.Window()
	d := &Director{
		spec: spec, cluster: cluster, random: seeds.Stream(spec.Seed, "picks"), firings: firings, hardware: spec.Hardware(nil),
		marks: []time.Duration{window.Start, window.End}, members: make([]member, nodes),
		seated: slices.Collect(replog.FirstN(spec.Nodes).All()),
	}
	d.Monitor = newMonitor(spec, &d.hardware, nodes)
	run := workload.Run{Window: window, End: spec.End(), Changes: rateChanges(spec.Faults, firings), Nodes: d.seated, First: spec.Leader, Seed: spec.Seed}
	d.Pool = workload.NewPool(spec.Workload, run, transport, d.Monitor)
	return d, nil
}

// Begin starts the founding nodes, the first leader last so that its peers are listening.
func (d *Director) Begin() {
	d.condition(0)
	for _, id := range d.seated {
		d.members[id-1].seat = int(id)
		if id != d.spec.Leader {
			d.start(0, id)
		}
	}
	d.start(0, d.spec.Leader)
}

func (d *Director) start(now time.Duration, id replog.ID) {
	m := &d.members[id-1]
	d.cluster.Start(now, id, m.seat, d.spec.NodeConfig(id, m.lives))
	m.lives++
	if m.pauses > 0 {
		d.cluster.Pause(now, id, true)
	}
	if m.stalls > 0 {
		d.cluster.Stall(now, id, true)
	}
	d.orderReplacement(now, id)
}

// Next returns when to call Fire.
func (d *Director) Next() time.Duration {
	next := replog.Never
	if len(d.firings) > 0 {
		next = d.firings[0].At
	}
	if len(d.marks) > 0 {
		next = min(next, d.marks[0])
	}
	if d.replaced() {
		return 0
	}
	return next
}

// Fire does what is due.
func (d *Director) Fire(now time.Duration) {
	for len(d.marks) > 0 && d.marks[0] <= now {
		d.Monitor.mark(d.cluster.Usage(now))
		d.marks = d.marks[1:]
	}
	if d.replaced() {
		d.finishReplacement(now)
	}
	for ; len(d.firings) > 0 && d.firings[0].At <= now; d.firings = d.firings[1:] {
		if f := d.firings[0]; f.Ends {
			d.endFault(now, f)
		} else {
			d.beginFault(now, f)
		}
		d.condition(now)
	}
}

// Done reports whether the run can stop: it has failed, or the window's work is finished.
func (d *Director) Done(now time.Duration) bool {
	return d.Monitor.violation != nil || len(d.marks) == 0 &&
		(now >= d.spec.End() || d.joiner == replog.None && d.Monitor.openInWindow == 0 && d.Pool.Waiting() >= d.Monitor.window.End)
}

// Finish returns the measurements of a run that stopped at now.
func (d *Director) Finish(now time.Duration) Outcome { return d.Monitor.finish(now, d.Pool) }
