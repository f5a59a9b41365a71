// Package basicpaxos is Paxos without a stable leader: any node proposes, and runs both phases
// for every slot. It shares its acceptor with Multi-Paxos, so the two differ only in the proposer.
//
// Every replica reports the leader role. It has no index reads, transfer or replacement.
package basicpaxos

import (
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

// Protocol returns Basic Paxos as a contestant.
func Protocol() replog.Protocol {
	return replog.Protocol{Name: "basicpaxos", Leaderless: true, Open: open, Describe: paxos.Describe}
}

const fetchPageBytes, fetchPages = 128 << 10, 8

type replica struct {
	paxos.Acceptor
	cfg    replog.Config
	random *rand.Rand
	// round is the highest that this node has used or been refused by.
	round uint64
	// attempts are this node's open proposals, in slot order.
	attempts []*attempt
	// reservation is the write that covers round.
	reservation uint64

	// Once a timeout, a node tells its peers how far it has come, and fills the holes that have
	// stood since the last time, when the log ended at reviewedLast.
	nextReview   time.Duration
	reviewedLast uint64
	// No Fetch leaves before nextFetch.
	nextFetch time.Duration
}

func open(cfg replog.Config, records [][]byte) (replog.Replica, error) {
	if err := cfg.Election.Validate(); err != nil {
		return nil, err
	}
	r := &replica{cfg: cfg, random: rand.New(rand.NewPCG(cfg.Seed, 0))}
	if err := r.Recover(cfg.Founders, records); err != nil {
		return nil, err
	}
	r.round, r.nextReview = r.Reserved, cfg.Now+r.patience()
	return r, nil
}

// patience is how long silence may last before it counts as loss.
func (r *replica) patience() time.Duration {
	return r.cfg.Election.Timeout + time.Duration(r.random.Float64()*float64(r.cfg.Election.Spread))
}

func (r *replica) others() replog.Set { return r.cfg.Founders.Without(r.cfg.ID) }

func (r *replica) broadcast(kind replog.Kind, msg paxos.Frame) {
	for id := range r.others().All() {
		r.Out.Send(id, kind, msg)
	}
}

func (r *replica) Step(now time.Duration, from replog.ID, msg []byte) error {
	f, err := paxos.ParseMessage(msg)
	if err != nil {
		return err
	}
	switch f.Type() {
	case paxos.TypePrepare:
		if m := f.Prepare(); r.admits(now, from, m.Ballot, m.First) {
			r.PromiseSlot(m.Ballot, m.First)
			r.SendDurably(from, replog.Vote, r.Report(m.Ballot, m.First, m.First, 0))
		}
	case paxos.TypeAccept:
		if m := f.Accept(); isSingle(m.Values) && r.admits(now, from, m.Ballot, m.First) {
			r.Accept(f)
			r.SendDurably(from, replog.Ack, paxos.Accepted{Ballot: m.Ballot, First: m.First, Last: m.First}.Encode(&r.Out))
		}
	case paxos.TypeCommit:
		r.onCommit(from, f.Commit())
	case paxos.TypeHeartbeat:
		if f.Heartbeat().Chosen > r.Chosen {
			r.fetch(now, from)
		}
	case paxos.TypeFetch:
		if m := f.Fetch(); m.Ballot != 0 {
			r.serveSlot(from, m)
		} else {
			r.Serve(from, m, min(fetchPageBytes, r.cfg.Limits.MessageBytes), fetchPages)
		}
	case paxos.TypeLearn:
		chosen := r.Chosen
		r.Learn(f)
		if m := f.Learn(); m.Final && m.Ballot == 0 && r.Chosen > chosen {
			r.nextFetch = now
			r.fetch(now, from)
		}
	case paxos.TypeSnapshot:
		r.Install(f.Snapshot())
	default:
		r.stepProposer(now, from, f)
	}
	return nil
}

func isSingle(values paxos.Values) bool {
	if len(values) == 0 {
		return false
	}
	_, rest := values.Next()
	return len(rest) == 0
}

// admits reports whether ballot may act on a slot, and otherwise tells the proposer why not.
func (r *replica) admits(now time.Duration, from replog.ID, ballot paxos.Ballot, index uint64) bool {
	switch {
	case r.IsChosen(index):
		r.serveSlot(from, paxos.Fetch{Ballot: ballot, First: index})
	case !r.Log.InReach(index):
		r.fetch(now, from)
	case ballot < r.Log.Reach(index).Promised:
		r.Out.Send(from, replog.Vote, paxos.Reject{Ballot: ballot, Promised: r.Log.At(index).Promised, Slot: index}.Encode(&r.Out))
	default:
		return true
	}
	return false
}

// serveSlot answers with one value. A peer may ask about a whole window of slots, so for a trimmed
// one it is only told to catch up, which costs one snapshot for them all.
func (r *replica) serveSlot(to replog.ID, m paxos.Fetch) {
	if m.First <= r.Log.Base() {
		r.Out.Send(to, replog.Heartbeat, paxos.Heartbeat{Chosen: r.Chosen}.Encode(&r.Out))
	} else {
		r.Serve(to, m, 0, 1)
	}
}

func (r *replica) onCommit(from replog.ID, m paxos.Commit) {
	index := m.Chosen
	switch {
	case r.IsChosen(index) || m.Ballot == 0:
	case index <= r.Log.Last() && r.Log.At(index).Accepted >= m.Ballot:
		// Any later ballot carries the chosen value too.
		r.MarkLearned(index)
	default:
		r.Out.Send(from, replog.Fetch, paxos.Fetch{Ballot: m.Ballot, First: index}.Encode(&r.Out))
	}
}

// fetch asks for all that follows the chosen prefix.
func (r *replica) fetch(now time.Duration, from replog.ID) {
	if now >= r.nextFetch {
		r.nextFetch = now + r.cfg.Election.SnapshotWait(len(r.Snapshot.State), 0)
		r.Out.Send(from, replog.Fetch, paxos.Fetch{First: r.Chosen + 1}.Encode(&r.Out))
	}
}

func (r *replica) Wake(now time.Duration) {
	for _, a := range r.attempts {
		if now >= a.deadline && !r.IsChosen(a.slot) {
			r.prepare(now, a)
		}
	}
	if now >= r.nextReview {
		r.broadcast(replog.Heartbeat, paxos.Heartbeat{Chosen: r.Chosen}.Encode(&r.Out))
		r.fillHoles(now)
		r.nextReview, r.reviewedLast = now+r.patience(), r.Log.Last()
	}
}

func (r *replica) Synced(_ time.Duration, seq uint64) { r.Acceptor.Synced(seq) }

// Compact keeps the slots of open attempts, to tell later whether their entries were displaced.
func (r *replica) Compact(index, trim uint64, state []byte) {
	if len(r.attempts) > 0 {
		trim = min(trim, r.attempts[0].slot-1)
	}
	r.Acceptor.Compact(index, trim, state)
}

func (r *replica) Drain(now time.Duration) *replog.Output {
	r.settle(now)
	deadline := r.nextReview
	for _, a := range r.attempts {
		deadline = min(deadline, a.deadline)
	}
	r.Deliver()
	return r.Out.Flip(deadline)
}

func (r *replica) Status() replog.Status {
	return replog.Status{Role: replog.Leader, Leader: r.cfg.ID, Commit: r.Chosen, Voters: r.cfg.Founders}
}
