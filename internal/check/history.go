package check

import (
	"fmt"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/ring"
)

// History checks that what clients saw is linearizable. Each reply names its position among the
// writes, so the replies are sorted and replayed against a model, without any search:
//
//   - a lost write shows as a position given twice, or as a stale value;
//   - a write that took effect twice, or that no client sent, shows as a position nobody claims;
//   - a stale read shows as a position before that of a reply that came before it was sent.
//
// Replies wait only for those of earlier writes. The zero value is ready for use.
type History struct {
	clients []call
	// sent counts the writes, and floor is the highest position in any reply.
	sent, floor uint64

	// model is the stamp of each key as of position replayed.
	model    []kv.Stamp
	replayed uint64
	// ahead holds position replayed and those after it.
	ahead ring.Queue[position]
	spare [][]observation
	// Finish skips the positions of unanswered writes. unclaimed counts those not yet identified.
	skipped, unclaimed int
}

// call is a client's last command, with the floor at the time it was sent.
type call struct {
	kv.Command
	open  bool
	floor uint64
}

type position struct {
	write   observation
	written bool
	// pins counts the open reads that may yet report this position, so the model must wait here.
	pins  int32
	reads []observation
}

type observation struct {
	kv.Command
	seen kv.Stamp
}

func (o observation) String() string {
	verb := "write"
	if o.Op.IsRead() {
		verb = "read"
	}
	return fmt.Sprintf("the %s of key %d by client %d (request %d)", verb, o.Key, o.Client, o.Seq)
}

func (h *History) at(p uint64) *position {
	for uint64(h.ahead.Len()) <= p-h.replayed {
		h.ahead.Push(position{})
	}
	return h.ahead.At(int(p - h.replayed))
}

func (h *History) taken(p uint64) bool {
	return p <= h.replayed || p-h.replayed < uint64(h.ahead.Len()) && h.at(p).written
}

// Sent records a command's first send.
func (h *History) Sent(c kv.Command) {
	if int(c.Client) >= len(h.clients) {
		h.clients = dense.Extend(h.clients, int(c.Client)+1)
	}
	last := &h.clients[c.Client]
	last.Command, last.open, last.floor = c, true, h.floor
	if c.Op.IsRead() {
		h.at(h.floor).pins++
	} else {
		h.sent++
	}
}

// Answered takes the result of a client's outstanding command.
func (h *History) Answered(client uint32, r kv.Result) error {
	c := &h.clients[client]
	c.open = false
	o, isRead := observation{c.Command, r.Seen}, c.Op.IsRead()
	switch {
	case r.Position > h.sent:
		return fmt.Errorf("%v found %d writes applied, but clients have sent only %d", o, r.Position, h.sent)
	case r.Position < c.floor || r.Position == c.floor && !isRead:
		return fmt.Errorf("%v ran at position %d, but position %d was acknowledged before it was sent", o, r.Position, c.floor)
	case !isRead && h.taken(r.Position):
		return fmt.Errorf("%v took position %d, which an acknowledged write already had", o, r.Position)
	}
	h.floor = max(h.floor, r.Position)
	if !isRead && r.Position == h.replayed+1 && h.ahead.Len() == 1 && h.ahead.Front().pins == 0 {
		// The usual case: the next write, with nothing else waiting.
		h.replayed++
		return h.apply(o)
	}
	p := h.at(r.Position)
	if !isRead {
		p.write, p.written = o, true
		return h.replay(false)
	}
	if last := len(h.spare) - 1; p.reads == nil && last >= 0 {
		p.reads, h.spare = h.spare[last], h.spare[:last]
	}
	p.reads = append(p.reads, o)
	h.at(c.floor).pins--
	return h.replay(false)
}

// Finish checks the replies that still wait for unanswered commands.
func (h *History) Finish() error {
	open := 0
	for _, c := range h.clients {
		if c.open && !c.Op.IsRead() {
			open++
		}
	}
	if err := h.replay(true); err != nil {
		return err
	}
	if h.skipped > open {
		return fmt.Errorf("%d writes took effect that no reply accounts for, but only %d are unanswered", h.skipped, open)
	}
	return nil
}

func (h *History) replay(final bool) error {
	for h.ahead.Len() > 0 {
		front := h.ahead.Front()
		if front.reads != nil {
			for _, read := range front.reads {
				if err := h.compare(read); err != nil {
					return err
				}
			}
			h.spare, front.reads = append(h.spare, front.reads[:0]), nil
		}
		if h.ahead.Len() == 1 || !final && (front.pins > 0 || !h.ahead.At(1).written) {
			break
		}
		h.ahead.Drop(1)
		h.replayed++
		next := h.ahead.Front()
		if !next.written {
			h.skipped++
			h.unclaimed++
			continue
		}
		if err := h.apply(next.write); err != nil {
			return err
		}
	}
	return nil
}

func (h *History) apply(write observation) error {
	err := h.compare(write)
	h.model[write.Key] = write.Stamp()
	return err
}

func (h *History) compare(o observation) error {
	if end := int(o.Key) + 1; end > len(h.model) {
		h.model = dense.Extend(h.model, end)
	}
	want := h.model[o.Key]
	if o.Op == kv.Scan {
		if h.skipped > 0 {
			return nil // a fold does not say which unanswered writes it includes
		}
		h.model, want = dense.Extend(h.model, int(o.Key+o.Size)), 0
		for _, stamp := range h.model[o.Key : o.Key+o.Size] {
			want = want.Fold(stamp)
		}
	}
	if o.seen == want || h.claim(o) {
		return nil
	}
	return fmt.Errorf("%v saw version %x, but the log has %x at position %d", o, o.seen, want, h.replayed)
}

// claim explains what o saw as an unanswered write in a skipped position, if it can.
func (h *History) claim(o observation) bool {
	if h.unclaimed == 0 || int(o.seen.Client()) >= len(h.clients) {
		return false
	}
	c := &h.clients[o.seen.Client()]
	if !c.open || c.Op.IsRead() || c.Stamp() != o.seen || c.Key != o.Key {
		return false
	}
	c.open, h.model[o.Key] = false, o.seen
	h.unclaimed--
	return true
}
