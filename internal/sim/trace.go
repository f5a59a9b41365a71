package sim

import (
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// Tracer is told what happens between and inside nodes, for diagrams.
type Tracer interface {
	// Sent returns a number for Arrived. A message that never arrives was lost.
	Sent(at time.Duration, from replog.ID, m replog.Message) int
	Arrived(at time.Duration, message int)
	Synced(start, end time.Duration, node replog.ID)
	Applied(at time.Duration, node replog.ID, index uint64)
	Status(at time.Duration, node replog.ID, status replog.Status)
}

func (h *host) traceSend(m replog.Message) int32 {
	if t := h.w.tracer; t != nil {
		return int32(t.Sent(h.clock, h.id, m))
	}
	return 0
}

func (h *host) traceArrival(p packet) {
	if t := h.w.tracer; t != nil {
		t.Arrived(h.clock, int(p.trace))
	}
}

func (h *host) traceSync() {
	if t := h.w.tracer; t != nil {
		t.Synced(h.disk.startedAt, h.disk.doneAt, h.id)
	}
}
