package sim

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/timeq"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

const (
	// maxInbox stands for a node's socket buffers: requests beyond it are lost.
	maxInbox = 1 << 20
	// requestShare is the CPU time that a turn gives to requests before it serves peers again.
	requestShare = 200 * time.Microsecond
	// maxOverdue is far more wakes than a replica could need at one instant.
	maxOverdue = 10_000
)

// host is a simulated machine. It is its node's node.World.
type host struct {
	w    *world
	id   replog.ID
	seat int
	// node is nil while the host is down.
	node   *node.Node
	paused bool
	// past adds up the counters of earlier lives.
	past node.Counters

	// clock is when the CPU is next free. During a turn it moves on with each cost.
	clock, cpuBusy time.Duration
	// pace is how fast the node's own clock runs.
	pace float64
	// wake is the node's deadline, and next is the start of the next turn.
	wake, next time.Duration
	// overdue counts the turns in a row that had no input and left the deadline in the past.
	overdue int

	packets  timeq.Queue[packet]
	requests timeq.Queue[kv.Command]
	port     *netem.Port
	disk     disk
}

type packet struct {
	data    []byte
	departs time.Duration
	// from is None for a packet that never left its crashed sender.
	from  replog.ID
	kind  replog.Kind
	event int
}

func (h *host) machine() *netem.Machine { return &h.w.hardware.Machines[h.seat-1] }

func (h *host) pay(cost time.Duration) {
	h.clock += cost
	h.cpuBusy += cost
}

// local returns the time on the node's own clock.
func (h *host) local() time.Duration {
	if h.pace == 1 {
		return h.clock
	}
	return time.Duration(float64(h.clock) * h.pace)
}

// expect makes sure of a turn for an input that arrives at the given time.
func (h *host) expect(at time.Duration) {
	if !h.paused {
		h.next = min(h.next, max(at, h.clock))
	}
}

func (h *host) reschedule() {
	h.next = replog.Never
	h.expect(min(h.wake, h.packets.Next(), h.requests.Next(), h.disk.next()))
}

func (h *host) turn(now time.Duration) {
	h.clock, h.w.acting = now, h.id
	if err := h.work(now); err != nil {
		h.w.director.Monitor.Fail(fmt.Errorf("node %d stopped: %w", h.id, err))
	}
	h.reschedule()
}

func (h *host) work(now time.Duration) error {
	if h.node == nil {
		h.discard(now)
		return nil
	}
	cpu, idle := &h.machine().CPU, min(h.disk.next(), h.packets.Next(), h.requests.Next()) > now
	if h.disk.next() <= now {
		h.w.tracer.Add(trace.Event{At: h.disk.doneAt, Sort: trace.Local, Node: h.id, Text: "synced", Took: h.disk.doneAt - h.disk.startedAt})
		h.disk.complete()
		h.node.Synced(h.local())
	}
	for h.packets.Next() <= now {
		p := h.packets.Pop()
		if p.from != replog.None {
			h.w.tracer.Arrived(h.clock, p.event)
			h.pay(cpu.MessageCost(len(p.data)))
			if err := h.node.Receive(h.local(), p.from, p.kind, p.data); err != nil {
				return err
			}
		}
		h.w.buffers.put(p.data)
	}
	for limit := h.clock + requestShare; h.requests.Next() <= now && h.clock < limit; {
		c := h.requests.Pop()
		h.pay(cpu.Request)
		h.node.Request(h.local(), c, h.w.values.For(c))
	}
	flushedAt := h.local()
	deadline, err := h.node.Flush(flushedAt)
	if h.overdue++; !idle || deadline > flushedAt {
		h.overdue = 0
	} else if h.overdue > maxOverdue {
		return errors.New("its deadline does not advance, though it is woken again and again")
	}
	if h.wake = deadline; h.pace != 1 && deadline != replog.Never {
		h.wake = time.Duration(math.Ceil(float64(deadline)/h.pace)) + 1
	}
	return err
}

// discard loses what has reached a host that is down.
func (h *host) discard(now time.Duration) {
	for h.packets.Next() <= now {
		h.w.buffers.put(h.packets.Pop().data)
	}
	for h.requests.Next() <= now {
		h.requests.Pop()
	}
}

func (h *host) Send(m replog.Message) {
	w := h.w
	h.pay(h.machine().CPU.MessageCost(len(m.Data)))
	event := w.tracer.Sent(h.clock, h.id, m)
	// There is no connection to a node that is down, so that costs no time on the link.
	if int(m.To) > len(w.hosts) || w.hosts[m.To-1] == nil || w.hosts[m.To-1].node == nil || w.barriers.Blocks(h.id, m.To, m.Kind) {
		return
	}
	to := w.hosts[m.To-1]
	transit := h.port.Send(h.clock, to.seat, m.Kind, len(m.Data))
	for _, at := range transit.Arrivals[:transit.Copies] {
		to.packets.Push(at, packet{w.buffers.clone(m.Data), transit.Departs, h.id, m.Kind, event})
		to.expect(at)
	}
}

func (h *host) Write(w replog.Write) { h.disk.write(h.clock, w, &h.machine().Disk) }

func (h *host) Sync() { h.disk.sync(h.clock, &h.machine().Disk) }

func (h *host) Reply(r kv.Reply, value []byte) {
	w := h.w
	departs := h.port.SendReply(h.clock, kv.ReplySize+len(value))
	if delay, arrives := w.clients.ToClient(int(w.regions[r.Client]), h.seat); arrives {
		w.replies.Push(departs+delay, reply{r, departs})
	}
}

func (h *host) Applying(commands int) { h.pay(time.Duration(commands) * h.machine().CPU.Command) }

func (h *host) Applied(index, digest uint64) {
	h.w.director.Monitor.Applied(h.id, index, digest)
	if t := h.w.tracer; t != nil {
		t.Add(trace.Event{At: h.clock, Sort: trace.Local, Node: h.id, Text: fmt.Sprint("applied ", index)})
	}
}

func (h *host) Observe(e node.Event) {
	h.w.director.Monitor.Observe(h.clock, h.id, e)
	if t := h.w.tracer; t != nil && e.Kind == node.StatusChanged {
		t.Status(h.clock, h.id, e.Status)
	}
}
