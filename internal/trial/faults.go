package trial

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
	"github.com/quorumlab/quorumlab/workload"
)

// episode is a fault in force, with its nodes resolved.
type episode struct {
	netem.Firing
	groups []replog.Set
	// span indexes the monitor's list of faults.
	span  int
	label string
}

// rateChanges lists the workload's rates ahead of time, as its cursor may lag behind the clock.
func rateChanges(faults []netem.Fault, firings []netem.Firing) (changes []workload.RateChange) {
	var active []netem.Firing
	for _, f := range firings {
		if faults[f.Fault].Rate == nil {
			continue
		}
		if f.Ends {
			active = slices.DeleteFunc(active, func(a netem.Firing) bool { return a.Episode == f.Episode })
		} else {
			active = append(active, f)
		}
		change := workload.RateChange{At: f.At, Rate: -1}
		if len(active) > 0 {
			change.Rate = *faults[active[len(active)-1].Fault].Rate
		}
		changes = append(changes, change)
	}
	return changes
}

func (d *Director) scene() netem.Scene {
	s := netem.Scene{Seats: replog.FirstN(d.spec.Nodes), Leader: replog.ID(d.members[d.Monitor.leaders.current-1].seat)}
	writing := d.cluster.Writing()
	for i, id := range d.seated {
		if d.members[id-1].up() {
			s.Up = s.Up.With(replog.ID(i + 1))
		}
		if writing.Has(id) {
			s.Writing = s.Writing.With(replog.ID(i + 1))
		}
	}
	return s
}

// occupants turns seats into nodes. "All" includes the nodes that are still joining.
func (d *Director) occupants(seats replog.Set, picks []netem.Pick) (nodes replog.Set) {
	if slices.Contains(picks, netem.PickAll) {
		return replog.FirstN(len(d.members))
	}
	for seat := range seats.All() {
		nodes = nodes.With(d.seated[seat-1])
	}
	return nodes
}

func (d *Director) beginFault(now time.Duration, firing netem.Firing) {
	fault := d.spec.Faults[firing.Fault]
	e := episode{Firing: firing, groups: d.scene().Resolve(fault.Groups, d.random)}
	label := string(fault.Kind)
	if fault.Kind == netem.Drop {
		label += " " + fault.Message.String()
	}
	for i, seats := range e.groups {
		label += fmt.Sprint(" ", seats)
		e.groups[i] = d.occupants(seats, fault.Groups[i])
	}
	e.span, e.label = d.Monitor.faultBegan(now, label, fault.Kind.Instant()), label
	d.Tracer.Add(trace.Event{At: now, Sort: trace.Note, Text: "fault: " + label})
	switch fault.Kind {
	case netem.Transfer:
		d.transfer(now, e.groups[0])
	case netem.Replace:
		for id := range e.groups[0].All() {
			d.replacing = append(d.replacing, d.members[id-1].seat)
		}
		d.startReplacement(now)
	case netem.Crash, netem.Pause, netem.Stall, netem.Isolate:
		// Nodes that have yet to join are spared.
		e.groups[0] &= d.everStarted()
		if fault.Kind != netem.Stall {
			d.Monitor.leaders.hit(now, e.groups[0], e.Episode)
		}
		d.afflict(now, fault.Kind, e.groups[0], 1)
		fallthrough
	default:
		d.episodes = append(d.episodes, e)
	}
}

func (d *Director) everStarted() (nodes replog.Set) {
	for i, m := range d.members {
		if m.lives > 0 {
			nodes = nodes.With(replog.ID(i + 1))
		}
	}
	return nodes
}

func (d *Director) endFault(now time.Duration, firing netem.Firing) {
	at := slices.IndexFunc(d.episodes, func(e episode) bool { return e.Episode == firing.Episode })
	e := d.episodes[at]
	d.episodes = slices.Delete(d.episodes, at, at+1)
	d.Monitor.faultEnded(now, e.span)
	d.Tracer.Add(trace.Event{At: now, Sort: trace.Note, Text: "end of " + e.label})
	d.Monitor.leaders.relieved(now, e.Episode)
	if len(e.groups) > 0 {
		d.afflict(now, d.spec.Faults[e.Fault].Kind, e.groups[0], -1)
	}
}

// afflict adds a fault to nodes, or takes it away. Only the first and the last have an effect.
func (d *Director) afflict(now time.Duration, kind netem.FaultKind, nodes replog.Set, change int) {
	flips := func(count *int) bool {
		*count += change
		return *count == max(change, 0)
	}
	for id := range nodes.All() {
		switch m := &d.members[id-1]; {
		case m.retired:
		case kind == netem.Crash && flips(&m.crashes):
			if change < 0 {
				d.start(now, id)
			} else {
				d.crash(now, id)
			}
		case kind == netem.Pause && flips(&m.pauses) && m.up():
			d.cluster.Pause(now, id, change > 0)
		case kind == netem.Stall && flips(&m.stalls) && m.up():
			d.cluster.Stall(now, id, change > 0)
		}
	}
}

func (d *Director) crash(now time.Duration, id replog.ID) {
	d.cluster.Crash(now, id)
	d.Monitor.leaders.crashed(id)
}

// condition tells the cluster of the barriers and settings now in force.
func (d *Director) condition(now time.Duration) {
	barriers := netem.NewBarriers(len(d.members))
	var sets []int
	for _, e := range d.episodes {
		fault := d.spec.Faults[e.Fault]
		barriers.Add(fault, e.groups)
		if fault.Kind == netem.Set {
			// A repeated setting counts once, at its latest place.
			sets = append(slices.DeleteFunc(sets, func(i int) bool { return i == e.Fault }), e.Fault)
		}
	}
	if !slices.Equal(sets, d.sets) {
		d.hardware, d.sets = d.spec.Hardware(sets), sets
	}
	d.cluster.Condition(d.hardware, barriers)

	var up, cutOff replog.Set
	for _, id := range d.seated {
		if d.members[id-1].crashes == 0 {
			up = up.With(id)
		}
	}
	for _, id := range d.seated {
		if !(barriers.Reach(id) & up).IsQuorumOf(replog.SetOf(d.seated...)) {
			cutOff = cutOff.With(id)
		}
	}
	d.Monitor.leaders.setCutOff(now, cutOff)
}
