package multipaxos

import (
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

func (r *replica) enlist(now time.Duration, id replog.ID) *peer {
	if r.peer(id) == nil {
		p := peer{id: id, heardAt: now}
		if r.state == proposing {
			p.next = r.leader.end + 1
		}
		r.leader.peers = append(r.leader.peers, p)
	}
	return r.peer(id)
}

// enlistVoters makes a leader replicate to the present voters, and no longer to removed ones.
func (r *replica) enlistVoters(now time.Duration) {
	if !r.leads() {
		return
	}
	removed := r.Members.Former &^ r.Members.Voters
	r.leader.peers = slices.DeleteFunc(r.leader.peers, func(p peer) bool { return removed.Has(p.id) })
	for id := range r.others().All() {
		r.enlist(now, id)
	}
}

// Teach implements replog.Replacer. A learner needs no entry in the log, as it has no vote.
func (r *replica) Teach(now time.Duration, learner replog.ID) uint64 {
	if r.state != proposing || learner == r.cfg.ID {
		return 0
	}
	return r.enlist(now, learner).match
}

// Swap implements replog.Replacer.
func (r *replica) Swap(_ time.Duration, old, learner replog.ID) {
	if voters := r.Members.Voters; r.takesWork() == nil && voters.Has(old) && !voters.Has(learner) {
		r.proposeValue(paxos.MembersValue(voters.Without(old).With(learner)))
	}
}

// crossBarrier repeats phase 1 after a change of members. The promises in hand came from a
// quorum of the old ones, which need not meet a quorum of the new. The ballot can stay, because
// nothing past the change was proposed in it.
func (r *replica) crossBarrier(now time.Duration) {
	r.leader.barrier, r.state = 0, recovering
	r.enlistVoters(now)
	r.collectPromises(true)
	r.advanceCampaign(now)
}

// Transfer implements replog.Transferer.
func (r *replica) Transfer(now time.Duration, to replog.ID) {
	if l := &r.leader; r.leads() && r.others().Has(to) && l.heir != to {
		l.heir, l.heirDeadline, l.heirTold = to, now+r.cfg.Election.Timeout, false
	}
}

// handOver tells the heir to stand once it holds the whole log. A leader that is no longer a
// member picks its own heir.
func (r *replica) handOver(now time.Duration) {
	l := &r.leader
	for i := range l.peers {
		p := &l.peers[i]
		if p.match < l.end || !r.hears(now, p) {
			continue
		}
		if l.heir == replog.None {
			r.Transfer(now, p.id)
		}
		if p.id == l.heir && !l.heirTold {
			l.heirTold = true
			r.Out.Send(p.id, replog.Handover, paxos.Takeover(&r.Out, paxos.Commit{Ballot: r.Promised, Chosen: r.Chosen}))
		}
	}
}
