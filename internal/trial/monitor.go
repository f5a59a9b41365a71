package trial

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/check"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/workload"
)

// Monitor checks and measures a run as it goes. It is the clients' workload.Observer.
type Monitor struct {
	spec   *Spec
	window workload.Window
	// peerTrip and clientTrip are the longest typical round trips at the start.
	peerTrip, clientTrip time.Duration

	history   check.History
	agreement check.Agreement
	violation error

	latency latencies
	// offered were scheduled inside the window, and served got their reply inside it.
	offered, served, attempts, unfinished uint64
	// open are begun and not ended. openInWindow were scheduled before the window's end.
	open, openInWindow int
	service            service
	leaders            leaders
	timeline           *Timeline
	faults             []FaultSpan
	// usage is that at the two ends of the window.
	usage [][]Usage

	replacingSince, longestReplacement time.Duration
	replacing                          bool
	replacements                       int
}

// service finds the longest stretch with a request waiting and no successful reply.
type service struct {
	// waitingSince starts the present stretch, if any operation is open.
	waitingSince, lastSuccess time.Duration
	longest                   workload.Window
	// drainedAt is the last end of an operation that was scheduled before longest ended.
	drainedAt time.Duration
	// atEnd is the whole length of the stretch that reaches past the window's end.
	atEnd time.Duration
}

// maxFaultSpans is as many faults as a plot can usefully shade.
const maxFaultSpans = 200

func newMonitor(spec *Spec, hardware *netem.Hardware, nodes int) *Monitor {
	timing := spec.Node.Replica.Election
	m := &Monitor{spec: spec, window: spec.Window(), latency: newLatencies(spec)}
	m.peerTrip, m.clientTrip = hardware.RoundTrips()
	m.leaders = leaders{
		window: m.window, grace: 2 * (timing.Timeout + timing.Spread), elects: spec.Protocol.Elects(),
		current: spec.Leader, nodes: make([]nodeView, nodes), winners: map[uint64]replog.ID{},
	}
	if spec.Timeline {
		m.timeline = newTimeline(spec.Duration)
	}
	return m
}

// Fail records a safety violation, which ends the run. Only the first counts; nil is none.
func (m *Monitor) Fail(err error) {
	if m.violation == nil {
		m.violation = err
	}
}

// Applied takes a node's digest after an entry.
func (m *Monitor) Applied(id replog.ID, index, digest uint64) {
	m.Fail(m.agreement.Applied(id, index, digest))
}

// Observe takes a node's event.
func (m *Monitor) Observe(now time.Duration, id replog.ID, e node.Event) {
	m.Fail(m.leaders.observe(now, id, e))
}

// Began implements workload.Observer.
func (m *Monitor) Began(now time.Duration, op workload.Operation) {
	if m.open == 0 {
		m.service.waitingSince = max(op.Scheduled, m.service.lastSuccess)
	}
	m.open++
	if op.Scheduled < m.window.End {
		m.openInWindow++
	}
	if w := m.spec.Watcher; w != nil {
		w.Began(now, op)
	}
}

// Sent implements workload.Observer.
func (m *Monitor) Sent(c kv.Command) {
	m.history.Sent(c)
	if w := m.spec.Watcher; w != nil {
		w.Sent(c)
	}
}

// Answered implements workload.Observer.
func (m *Monitor) Answered(c kv.Command, r kv.Result) {
	if m.violation == nil {
		m.violation = m.history.Answered(c.Client, r)
	}
	if w := m.spec.Watcher; w != nil {
		w.Answered(c, r)
	}
}

// Ended implements workload.Observer.
func (m *Monitor) Ended(now time.Duration, op workload.Operation) {
	m.open--
	if op.Scheduled < m.window.End {
		m.openInWindow--
	}
	if m.window.Has(now) {
		m.served++
		m.timeline.add(now-m.window.Start, now-op.Scheduled)
	}
	m.service.endStretch(now, m.window)
	m.count(now, op)
	if w := m.spec.Watcher; w != nil {
		w.Ended(now, op)
	}
}

// count records an operation at its age.
func (m *Monitor) count(now time.Duration, op workload.Operation) {
	if op.Scheduled < m.service.longest.End {
		m.service.drainedAt = now
	}
	if m.window.Has(op.Scheduled) {
		m.offered++
		m.attempts += uint64(op.Attempts)
		m.latency.record(op, now-op.Scheduled)
	}
}

func (s *service) endStretch(now time.Duration, window workload.Window) {
	inside := workload.Window{Start: max(s.waitingSince, window.Start), End: min(now, window.End)}
	if inside.End-inside.Start > s.longest.End-s.longest.Start {
		s.longest = inside
	}
	if s.waitingSince < window.End && now >= window.End {
		s.atEnd = now - s.waitingSince
	}
	s.waitingSince, s.lastSuccess = now, now
}

func (m *Monitor) mark(usage []Usage) { m.usage = append(m.usage, usage) }

// faultBegan returns the index to end the fault with.
func (m *Monitor) faultBegan(now time.Duration, label string, instant bool) int {
	if len(m.faults) < maxFaultSpans {
		span := FaultSpan{Label: label, Start: (now - m.window.Start).Seconds(), End: m.spec.Duration.Seconds()}
		if instant {
			span.End = span.Start
		}
		m.faults = append(m.faults, span)
		return len(m.faults) - 1
	}
	return maxFaultSpans
}

func (m *Monitor) faultEnded(now time.Duration, span int) {
	if span < len(m.faults) {
		m.faults[span].End = (min(now, m.window.End) - m.window.Start).Seconds()
	}
}

func (m *Monitor) replacementBegan(now time.Duration) { m.replacing, m.replacingSince = true, now }

func (m *Monitor) replacementEnded(now time.Duration) {
	m.replacing, m.longestReplacement = false, max(m.longestReplacement, now-m.replacingSince)
	m.replacements++
}
