package basicpaxos

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

type phase uint8

const (
	reserving phase = iota // the ballot is not yet durable
	preparing
	accepting
	backingOff
)

// attempt is the effort to get one slot decided.
type attempt struct {
	slot uint64
	// own is the entry to place, or nil where the attempt only fills a hole.
	own    paxos.Value
	phase  phase
	ballot paxos.Ballot
	// peers have answered the present phase. This node's own answer counts once ownSeq is durable.
	peers  replog.Set
	ownSeq uint64
	// value was accepted in valueBallot, the highest that any promise reported.
	value       paxos.Value
	valueBallot paxos.Ballot
	rejections  int
	// deadline is when to start over in a higher ballot.
	deadline time.Duration
}

const (
	// ballotBlock is how many rounds one write reserves, so that few ballots wait for the disk.
	ballotBlock = 1 << 16
	// maxHoles bounds the holes that one review sets out to fill.
	maxHoles = 256
)

func (r *replica) Propose(now time.Duration, entry []byte) error {
	if len(r.attempts) >= replog.MaxWindow {
		return replog.ErrBusy
	}
	r.place(now, &attempt{own: paxos.NewValue(entry)})
	return nil
}

// place starts an attempt on the first slot that no proposer is known to be working on.
func (r *replica) place(now time.Duration, a *attempt) {
	a.slot = r.Log.Last() + 1
	r.attempts = append(r.attempts, a)
	r.prepare(now, a)
}

func (r *replica) find(slot uint64) (int, bool) {
	return slices.BinarySearchFunc(r.attempts, slot, func(a *attempt, slot uint64) int { return cmp.Compare(a.slot, slot) })
}

// fillHoles takes over old slots whose proposer seems to have died.
func (r *replica) fillHoles(now time.Duration) {
	for slot := r.Chosen + 1; slot <= min(r.reviewedLast, r.Chosen+maxHoles); slot++ {
		if at, open := r.find(slot); !open && !r.IsChosen(slot) {
			r.attempts = slices.Insert(r.attempts, at, &attempt{slot: slot})
			r.prepare(now, r.attempts[at])
		}
	}
}

func (r *replica) prepare(now time.Duration, a *attempt) {
	slot := r.Log.Reach(a.slot)
	r.round = max(r.round, slot.Promised.Round()) + 1
	if r.round > r.Reserved {
		r.Reserve(r.round + ballotBlock)
		r.reservation = r.Out.Awaited()
	}
	a.phase, a.ballot, a.peers = reserving, paxos.NewBallot(r.round, r.cfg.ID), 0
	a.value, a.valueBallot, a.deadline = bytes.Clone(slot.Value), slot.Accepted, now+r.patience()
	r.PromiseSlot(a.ballot, a.slot)
	a.ownSeq = r.Out.Awaited()
}

func (r *replica) stepProposer(now time.Duration, from replog.ID, f paxos.Frame) {
	switch f.Type() {
	case paxos.TypePromise:
		m := f.Promise()
		if a := r.answered(m.First, m.Ballot); a != nil && a.phase == preparing {
			a.peers = a.peers.With(from)
			if len(m.Votes) == 0 {
				return
			}
			if ballot, value, _ := m.Votes.Next(); ballot > a.valueBallot {
				a.value, a.valueBallot = bytes.Clone(value), ballot
			}
		}
	case paxos.TypeAccepted:
		if a := r.answered(f.Accepted().First, f.Ballot()); a != nil && a.phase == accepting {
			a.peers = a.peers.With(from)
		}
	case paxos.TypeReject:
		m := f.Reject()
		r.round = max(r.round, m.Promised.Round())
		if a := r.answered(m.Slot, m.Ballot); a != nil && a.phase != backingOff {
			r.backOff(now, a)
		}
	default:
	}
}

// answered returns the attempt that a reply is for, if it is still in that ballot.
func (r *replica) answered(slot uint64, ballot paxos.Ballot) *attempt {
	if at, open := r.find(slot); open && r.attempts[at].ballot == ballot {
		return r.attempts[at]
	}
	return nil
}

func (r *replica) backOff(now time.Duration, a *attempt) {
	a.rejections++
	a.phase, a.deadline = backingOff, now+r.cfg.Election.Backoff.Wait(a.rejections, r.random)
}

// settle moves each attempt on, retires those whose slot is decided, and places anew the entries
// that another value displaced.
func (r *replica) settle(now time.Duration) {
	var displaced []*attempt
	r.attempts = slices.DeleteFunc(r.attempts, func(a *attempt) bool {
		if !r.IsChosen(a.slot) {
			r.advance(now, a)
		}
		// A snapshot hides which value won. The entry may be placed twice then, but is not lost.
		if r.IsChosen(a.slot) && a.own != nil && !r.Holds(a.slot, a.own) {
			displaced = append(displaced, a)
		}
		return r.IsChosen(a.slot)
	})
	for _, a := range displaced {
		r.place(now, a)
		r.advance(now, a)
	}
}

func (r *replica) advance(now time.Duration, a *attempt) {
	if a.phase == reserving && r.Out.IsDurable(r.reservation) {
		a.phase = preparing
		r.broadcast(replog.Vote, paxos.Prepare{Ballot: a.ballot, First: a.slot}.Encode(&r.Out))
	}
	votes := a.peers
	if r.Out.IsDurable(a.ownSeq) {
		votes = votes.With(r.cfg.ID)
	}
	switch {
	case !votes.IsQuorumOf(r.cfg.Founders):
	case a.phase == preparing:
		r.accept(now, a)
	case a.phase == accepting:
		// This node accepted the value too, and a later ballot can only have carried the same.
		r.MarkLearned(a.slot)
		r.broadcast(replog.Commit, paxos.Commit{Ballot: a.ballot, Chosen: a.slot}.Encode(&r.Out))
	}
}

func (r *replica) accept(now time.Duration, a *attempt) {
	if r.Log.At(a.slot).Promised > a.ballot {
		r.backOff(now, a) // this node's own acceptor refuses
		return
	}
	value := a.value
	if a.valueBallot == 0 {
		if value = a.own; value == nil {
			value = paxos.NoOp
		}
	}
	msg := paxos.Accept{Ballot: a.ballot, First: a.slot, Values: paxos.Values(value)}.Encode(&r.Out)
	r.broadcast(replog.Append, msg)
	r.Accept(msg)
	a.phase, a.peers, a.ownSeq, a.deadline = accepting, 0, r.Out.Awaited(), now+r.patience()
}
