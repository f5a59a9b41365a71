package workload

import (
	"math"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

type clientState uint8

const (
	idle clientState = iota
	awaiting
	backingOff
)

type client struct {
	kv.Command
	op     Operation
	sentAt time.Duration
	// older and newer link the clients that await a reply.
	older, newer uint32
	failures     int32
	state        clientState
	target       replog.ID
	// share indexes the pool's guesses.
	share uint8
	// hinted is set while the attempt follows a hint.
	hinted bool
}

type retry struct {
	client uint32
	stamp  kv.Stamp
}

const (
	nobody = math.MaxUint32
	// minRetryGap spaces the attempts of a client without backoff. On a network without delay it
	// would otherwise retry for ever at one instant.
	minRetryGap = 500 * time.Microsecond
)

func (p *Pool) begin(now time.Duration, id uint32) {
	c, turn := &p.clients[id], p.begun
	if p.cfg.Clients > 0 {
		turn = int(id) // a closed loop's client stays in one place
	}
	var op operation
	c.op, op = p.draw(now, turn)
	if len(p.guesses) > 1 {
		c.share = uint8(turn % len(p.guesses))
	}
	c.Key, c.Size, c.target = op.key, op.size, p.guesses[c.share]
	p.observer.Began(now, c.op)
	switch op.kind {
	case Read, ReadModifyWrite:
		p.issue(now, c, kv.Get)
	case Scan:
		p.issue(now, c, kv.Scan)
	case Insert:
		p.issue(now, c, kv.Put)
	default:
		p.issue(now, c, p.updateOp())
	}
}

func (p *Pool) updateOp() kv.Op {
	if p.cfg.RecordBytes > 0 {
		return kv.Patch
	}
	return kv.Put
}

func (p *Pool) issue(now time.Duration, c *client, op kv.Op) {
	c.Seq++
	c.Op, c.failures, c.hinted = op, 0, false
	p.observer.Sent(c.Command)
	p.send(now, c.Client)
}

func (p *Pool) send(now time.Duration, id uint32) {
	c := &p.clients[id]
	c.state, c.sentAt, c.older, c.newer = awaiting, now, p.newest, nobody
	c.op.Attempts++
	if p.newest == nobody {
		p.oldest = id
	} else {
		p.clients[p.newest].newer = id
	}
	p.newest = id
	p.transport.Request(now, c.target, int(c.op.Region), c.Command)
}

func (p *Pool) stopAwaiting(c *client) {
	if c.older == nobody {
		p.oldest = c.newer
	} else {
		p.clients[c.older].newer = c.newer
	}
	if c.newer == nobody {
		p.newest = c.older
	} else {
		p.clients[c.newer].older = c.older
	}
}

func (p *Pool) nextTimeout() time.Duration {
	if p.oldest == nobody {
		return replog.Never
	}
	return p.clients[p.oldest].sentAt + p.cfg.Timeout
}

// Deliver takes a node's reply.
func (p *Pool) Deliver(now time.Duration, r kv.Reply) {
	if int(r.Client) >= len(p.clients) {
		return
	}
	c := &p.clients[r.Client]
	switch {
	case c.state == idle || r.Seq != c.Seq:
	case r.Verdict == kv.OK:
		// Any attempt's success counts, even one that had timed out.
		p.succeed(now, c, r)
	case c.state == awaiting && r.From == c.target:
		p.refused(now, c, r)
	}
}

func (p *Pool) succeed(now time.Duration, c *client, r kv.Reply) {
	if c.state == awaiting {
		p.stopAwaiting(c)
	}
	c.target, p.guesses[c.share] = r.From, r.From
	p.observer.Answered(c.Command, r.Result)
	if c.op.Kind == ReadModifyWrite && c.Op == kv.Get {
		p.issue(now, c, p.updateOp())
		return
	}
	c.state = idle
	p.observer.Ended(now, c.op)
	if p.cfg.Clients > 0 {
		p.begin(now, c.Client)
	} else {
		p.idle = append(p.idle, c.Client)
	}
}

// refused follows a hint at once. A second hint in a row means that the nodes disagree, so the
// client backs off before it follows that one.
func (p *Pool) refused(now time.Duration, c *client, r kv.Reply) {
	p.stopAwaiting(c)
	switch {
	case r.Verdict == kv.Overloaded:
	case r.Hint == replog.None:
		c.target = p.after(c.target)
	default:
		if c.target = r.Hint; !c.hinted {
			c.hinted = true
			p.send(now, c.Client)
			return
		}
	}
	p.backOff(now, c)
}

func (p *Pool) timeOut(now time.Duration, id uint32) {
	c := &p.clients[id]
	p.stopAwaiting(c)
	c.target = p.after(c.target)
	p.backOff(now, c)
}

func (p *Pool) backOff(now time.Duration, c *client) {
	c.failures++
	c.state, c.hinted = backingOff, false
	wait := p.cfg.Backoff.Wait(int(c.failures), p.random)
	p.retries.Push(max(now+wait, c.sentAt+minRetryGap), retry{c.Client, c.Stamp()})
}

// after returns the node to try after id. If id has been replaced, that is the first.
func (p *Pool) after(id replog.ID) replog.ID {
	return p.nodes[(slices.Index(p.nodes, id)+1)%len(p.nodes)]
}
