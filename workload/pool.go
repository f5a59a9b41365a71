package workload

import (
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/internal/timeq"
	"github.com/quorumlab/quorumlab/replog"
)

// Transport carries a client's attempt to a node, or loses it.
type Transport interface {
	Request(now time.Duration, to replog.ID, region int, c kv.Command)
}

// Observer is told all that clients do.
type Observer interface {
	// Began is an operation that got a client. It may have been scheduled earlier than now.
	Began(now time.Duration, op Operation)
	// Sent and Answered bracket each command, over all its attempts.
	Sent(c kv.Command)
	Answered(c kv.Command, r kv.Result)
	// Ended is the successful end of an operation.
	Ended(now time.Duration, op Operation)
}

// Operation is one unit of load.
type Operation struct {
	Scheduled time.Duration
	Kind      Kind
	Region    uint8
	// Attempts counts the sends so far.
	Attempts uint32
}

// Run places a pool in a trial.
type Run struct {
	Window Window
	// End is when the load stops for good.
	End     time.Duration
	Changes []RateChange
	// Nodes are those that clients know of. They try First first.
	Nodes []replog.ID
	First replog.ID
	Seed  uint64
}

// Pool is all the clients of a trial.
type Pool struct {
	cfg       Config
	transport Transport
	observer  Observer
	random    *rand.Rand

	arrivals   arrivals
	operations operations
	begun      int
	clients    []client
	// idle is a stack, so that a light load keeps few sessions alive.
	idle []uint32

	nodes []replog.ID
	// guesses holds the node that last served each share of the clients. A new operation starts
	// there, as it would through a shared client library.
	guesses []replog.ID
	// oldest and newest end a list of the clients that await a reply, in the order of their sends.
	// As all have the same timeout, it is their order of expiry too.
	oldest, newest uint32
	retries        timeq.Queue[retry]
}

// NewPool returns a pool whose load starts at time zero.
func NewPool(cfg Config, run Run, transport Transport, observer Observer) *Pool {
	p := &Pool{cfg: cfg, transport: transport, observer: observer, nodes: run.Nodes, oldest: nobody, newest: nobody}
	p.random = seeds.Stream(run.Seed, "backoff")
	p.operations = newOperations(&p.cfg, seeds.Stream(run.Seed, "operations"))
	if cfg.Clients == 0 {
		p.arrivals = newArrivals(&p.cfg, run.Window, run.End, run.Changes, seeds.Stream(run.Seed, "arrivals"))
	}
	for next := run.First; len(p.guesses) < max(1, cfg.Proposers); next = p.after(next) {
		p.guesses = append(p.guesses, next)
	}
	return p
}

// SetNodes replaces the nodes that clients know of.
func (p *Pool) SetNodes(nodes []replog.ID) { p.nodes = nodes }

// nextArrival returns when the next operation can begin, which may be in the past.
func (p *Pool) nextArrival() time.Duration {
	switch {
	case p.cfg.Clients > 0 && len(p.clients) < p.cfg.Clients:
		return 0
	case p.cfg.Clients > 0 || len(p.idle) == 0 && len(p.clients) == p.cfg.Pool:
		return replog.Never
	default:
		return p.arrivals.next
	}
}

// Deadline returns when to call Wake.
func (p *Pool) Deadline() time.Duration {
	return min(p.nextArrival(), p.nextTimeout(), p.retries.Next())
}

// Wake does all that is due.
func (p *Pool) Wake(now time.Duration) {
	for p.nextTimeout() <= now {
		p.timeOut(now, p.oldest)
	}
	for p.retries.Next() <= now {
		if r := p.retries.Pop(); p.clients[r.client].Stamp() == r.stamp && p.clients[r.client].state == backingOff {
			p.send(now, r.client)
		}
	}
	for p.nextArrival() <= now {
		id := uint32(len(p.clients))
		if last := len(p.idle) - 1; last >= 0 {
			id, p.idle = p.idle[last], p.idle[:last]
		} else {
			p.clients = append(p.clients, client{Command: kv.Command{Request: kv.Request{Client: id}}})
		}
		p.begin(now, id)
	}
}

// draw takes the next operation from the seeded streams. Turn spreads it over regions and proposers.
func (p *Pool) draw(now time.Duration, turn int) (Operation, operation) {
	var recorded *Traced
	if p.cfg.Clients == 0 {
		if p.cfg.Trace != nil {
			recorded = &p.cfg.Trace[p.arrivals.count]
		}
		now = p.arrivals.next
		p.arrivals.advance()
	}
	p.begun++
	op := p.operations.next(recorded)
	begun := Operation{Scheduled: now, Kind: op.kind}
	if p.cfg.Regions > 1 {
		begun.Region = uint8(turn % p.cfg.Regions)
	}
	return begun, op
}

// Waiting returns when the oldest arrival without a client was scheduled, or will be.
func (p *Pool) Waiting() time.Duration {
	if p.cfg.Clients > 0 {
		return replog.Never
	}
	return p.arrivals.next
}

// Unfinished visits the operations scheduled before end that have not ended, whether or not they
// ever got a client. It uses the pool up.
func (p *Pool) Unfinished(end time.Duration, visit func(Operation)) {
	for i := range p.clients {
		if c := &p.clients[i]; c.state != idle && c.op.Scheduled < end {
			visit(c.op)
		}
	}
	for p.Waiting() < end {
		op, _ := p.draw(0, p.begun)
		visit(op)
	}
}
