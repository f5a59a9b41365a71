// Package trace records what passes between replicas, for sequence diagrams.
package trace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// Trace is a stretch of one protocol's run.
type Trace struct {
	Title string
	// Timed is false for a script, whose events only have an order.
	Timed  bool
	Events []Event
}

// Event is a message, or something that happened at one node or to the whole cluster.
type Event struct {
	At   time.Duration
	Sort Sort
	// Node is where it happened, and To is a message's receiver.
	Node, To replog.ID
	Text     string
	// Took is a message's time to be received, or a sync's length.
	Took time.Duration
	// Repeats counts the identical heartbeats that the event also stands for.
	Repeats int
}

// Sort tells events apart.
type Sort uint8

// The sorts.
const (
	Delivered Sort = iota
	Lost
	Local
	Role
	Note
)

// Recorder keeps the events around one moment. A nil Recorder records nothing.
type Recorder struct {
	// Describe is the protocol's, and may be nil.
	Describe func([]byte) string
	// It keeps the last Before events earlier than Anchor, and the first After from then on.
	Anchor        time.Duration
	Before, After int

	// events starts at event number dropped. The last kept of them are after the anchor.
	events        []Event
	dropped, kept int
	heartbeats    map[[2]replog.ID]int
}

// none is the number of an event that was not kept.
const none = -1

// Add records an event and returns its number.
func (r *Recorder) Add(e Event) int {
	if r == nil || r.kept >= r.After {
		return none
	}
	if e.At >= r.Anchor || r.kept > 0 {
		r.kept++
	} else if len(r.events) >= r.Before && len(r.events) > 0 {
		r.events, r.dropped = r.events[1:], r.dropped+1
	}
	r.events = append(r.events, e)
	return r.dropped + len(r.events) - 1
}

func (r *Recorder) event(number int) *Event {
	if r == nil || number < r.dropped {
		return nil
	}
	return &r.events[number-r.dropped]
}

// Sent records a message as lost until Arrived says otherwise.
func (r *Recorder) Sent(at time.Duration, from replog.ID, m replog.Message) int {
	if r == nil || r.kept >= r.After {
		return none
	}
	e := Event{At: at, Sort: Lost, Node: from, To: m.To, Text: fmt.Sprintf("%v, %d bytes", m.Kind, len(m.Data))}
	if r.Describe != nil {
		e.Text = r.Describe(m.Data)
	}
	if m.Kind != replog.Heartbeat || r.kept == 0 {
		return r.Add(e)
	}
	// An outage would otherwise be a page of identical heartbeats.
	link := [2]replog.ID{from, m.To}
	if last, ok := r.heartbeats[link]; ok && r.event(last).Text == e.Text {
		r.event(last).Repeats++
		return none
	}
	if r.heartbeats == nil {
		r.heartbeats = map[[2]replog.ID]int{}
	}
	r.heartbeats[link] = r.Add(e)
	return r.heartbeats[link]
}

// Arrived marks a message as received.
func (r *Recorder) Arrived(at time.Duration, number int) {
	if e := r.event(number); e != nil && e.Sort == Lost {
		e.Sort, e.Took = Delivered, at-e.At
	}
}

// Status records a change of role.
func (r *Recorder) Status(at time.Duration, node replog.ID, s replog.Status) {
	text := s.Role.String() + [...]string{replog.Recovering: ", recovering", replog.Committing: ", no commit yet"}[s.Stage]
	r.Add(Event{At: at, Sort: Role, Node: node, Text: text})
}

// Events returns what was kept, in the order of time.
func (r *Recorder) Events() []Event {
	events := slices.Clone(r.events)
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	return events
}
