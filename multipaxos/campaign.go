package multipaxos

import (
	"bytes"
	"time"

	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

// campaign is the state of a probe or of phase 1.
type campaign struct {
	ballot paxos.Ballot
	forced bool
	// ownSeq is the write of this node's own promise.
	ownSeq uint64
	// granted have answered the probe or promised. complete have sent their last page of votes.
	granted, complete replog.Set
	// reports is indexed by node.
	reports []report
	// adopted holds the vote with the highest ballot for each slot; it is never iterated.
	adopted     map[uint64]vote
	lastAdopted uint64

	// source is being asked for chosen values, and is asked again at retryAt.
	source  replog.ID
	retryAt time.Duration
	retries int
}

// report is how far one acceptor's promise has come.
type report struct {
	// next is the first slot not yet reported. chosen is the acceptor's chosen prefix.
	next, chosen uint64
}

type vote struct {
	ballot paxos.Ballot
	value  paxos.Value
}

func (r *replica) nextBallot() paxos.Ballot {
	return paxos.NewBallot(max(r.Promised, r.rival).Round()+1, r.cfg.ID)
}

func (r *replica) others() replog.Set { return r.Members.Voters.Without(r.cfg.ID) }

// stand starts a campaign. A member that was just removed may stand too: it can be the only node
// that knows of the change, and hands over once it has spread the word.
func (r *replica) stand(now time.Duration) {
	if !(r.Members.Voters | r.Members.Former).Has(r.cfg.ID) {
		r.timer.Restart(now)
		return
	}
	r.timer.Campaigned(now)
	if !r.cfg.Election.PreVote || r.others() == 0 {
		r.prepare(now, false)
		return
	}
	r.state, r.follower.leader = probing, replog.None
	r.campaign = campaign{ballot: r.nextBallot(), granted: replog.SetOf(r.cfg.ID)}
	for id := range r.others().All() {
		r.Out.Send(id, replog.Vote, paxos.Probe(&r.Out, r.campaign.ballot))
	}
}

// prepare starts phase 1 in a new ballot. The ballot is durable before it leaves, so a restart
// cannot reuse it.
func (r *replica) prepare(now time.Duration, forced bool) {
	r.promise(r.nextBallot())
	r.state = preparing
	r.timer.Redraw(now)
	r.collectPromises(forced)
}

func (r *replica) collectPromises(forced bool) {
	r.campaign = campaign{
		ballot: r.Promised, forced: forced, ownSeq: r.Out.Awaited(),
		reports: make([]report, replog.MaxID+1), adopted: map[uint64]vote{},
	}
	r.requestPromises()
}

func (r *replica) requestPromises() {
	for id := range (r.others() &^ r.campaign.complete).All() {
		r.requestPromise(id)
	}
}

func (r *replica) requestPromise(id replog.ID) {
	c := &r.campaign
	m := paxos.Prepare{Ballot: c.ballot, First: max(c.reports[id].next, r.Chosen+1), Forced: c.forced}
	r.SendDurably(id, replog.Vote, m.Encode(&r.Out))
}

func (r *replica) stepCampaign(now time.Duration, from replog.ID, f paxos.Frame) {
	c := &r.campaign
	switch {
	case f.Type() == paxos.TypeReject:
		r.onReject(now, f.Reject())
	case f.Ballot() != c.ballot:
	case r.state == probing && f.Type() == paxos.TypeProbeReply:
		if c.granted = c.granted.With(from); c.granted.IsQuorumOf(r.Members.Voters) {
			r.prepare(now, false)
		}
	case r.state != preparing && r.state != recovering:
	case f.Type() == paxos.TypePromise:
		r.onPromise(from, f.Promise())
		r.heard(now, from)
		r.advanceCampaign(now)
	case f.Type() == paxos.TypeLearn || f.Type() == paxos.TypeSnapshot:
		r.onChosenValues(now, from, f)
	}
}

func (r *replica) onReject(now time.Duration, m paxos.Reject) {
	r.rival = max(r.rival, m.Promised)
	switch {
	case r.leads() && m.Ballot == r.Promised && m.Promised > r.Promised:
		r.becomeFollower(now)
	case r.state == probing && m.Ballot == r.campaign.ballot,
		r.state == preparing && m.Ballot == r.Promised && m.Promised > r.Promised:
		r.state, r.campaign = following, campaign{}
		r.timer.SawNewerEpoch(now)
	}
}

func (r *replica) onPromise(from replog.ID, m paxos.Promise) {
	c := &r.campaign
	rep := &c.reports[from]
	// A page from an earlier phase 1 of this ballot, or a repeated one, must not leave a gap.
	if c.complete.Has(from) || m.First > max(rep.next, r.Chosen+1, m.Chosen+1) {
		return
	}
	index := m.First
	for votes := m.Votes; len(votes) > 0; index++ {
		var v vote
		v.ballot, v.value, votes = votes.Next()
		c.adopt(index, v)
	}
	advanced := index > rep.next
	rep.next, rep.chosen = max(rep.next, index), max(rep.chosen, m.Chosen)
	c.granted = c.granted.With(from)
	if !m.More {
		c.complete = c.complete.With(from)
	} else if advanced {
		r.requestPromise(from)
	}
}

// adopt keeps the vote with the highest ballot, however many nodes report another.
func (c *campaign) adopt(index uint64, v vote) {
	if v.ballot > c.adopted[index].ballot {
		c.adopted[index] = vote{v.ballot, bytes.Clone(v.value)}
		c.lastAdopted = max(c.lastAdopted, index)
	}
}

func (r *replica) onChosenValues(now time.Duration, from replog.ID, f paxos.Frame) {
	c, members, chosen := &r.campaign, r.Members, r.Chosen
	final := true
	if f.Type() == paxos.TypeSnapshot {
		r.Install(f.Snapshot())
	} else if m := f.Learn(); m.First <= r.Chosen+1 {
		if len(m.Values) == 0 && from == c.source {
			// The source has restarted and forgotten what it knew to be chosen.
			r.becomeFollower(now)
			return
		}
		r.Learn(f)
		final = m.Final
	}
	r.heard(now, from)
	if from == c.source && r.Chosen > chosen {
		c.retryAt, c.retries = now+r.cfg.Election.Timeout, 0
		if final {
			c.source = replog.None
		}
	}
	if r.Members != members {
		r.requestPromises()
		r.enlistVoters(now)
	}
	r.advanceCampaign(now)
}

// advanceCampaign takes the lead once a quorum has promised, so that heartbeats keep rivals
// quiet, and starts phase 2 once it has that quorum's votes and chosen values.
func (r *replica) advanceCampaign(now time.Duration) {
	c := &r.campaign
	if !r.Out.IsDurable(c.ownSeq) && r.state == preparing {
		return
	}
	if r.state == preparing {
		if !c.granted.With(r.cfg.ID).IsQuorumOf(r.Members.Voters) {
			return
		}
		r.becomeLeader(now)
	}
	if source := r.furthestAhead(); source != replog.None {
		if c.source == replog.None {
			c.source = source
			r.fetch(now)
		}
		return
	}
	c.source = replog.None
	if c.complete.With(r.cfg.ID).IsQuorumOf(r.Members.Voters) {
		r.startPhase2()
	}
}

// furthestAhead returns the promiser that knows most chosen slots, if it knows more than we do.
func (r *replica) furthestAhead() replog.ID {
	best, chosen := replog.None, r.Chosen
	for id := range r.campaign.granted.All() {
		if known := r.campaign.reports[id].chosen; known > chosen {
			best, chosen = id, known
		}
	}
	return best
}

func (r *replica) fetch(now time.Duration) {
	c := &r.campaign
	// The answer may be a snapshot, and our own is the best guess at its size.
	c.retryAt = now + r.cfg.Election.SnapshotWait(len(r.Snapshot.State), c.retries)
	r.Out.Send(c.source, replog.Fetch, paxos.Fetch{Ballot: c.ballot, First: r.Chosen + 1}.Encode(&r.Out))
}

// retryRecovery repeats lost requests, and gives up the lead if the source has gone silent.
func (r *replica) retryRecovery(now time.Duration) {
	c := &r.campaign
	if c.source != replog.None && !r.hears(now, r.peer(c.source)) {
		r.becomeFollower(now)
		return
	}
	if c.source != replog.None && now >= c.retryAt {
		c.retries++
		r.fetch(now)
	}
	if r.leader.ticks == 0 && !c.complete.With(r.cfg.ID).IsQuorumOf(r.Members.Voters) {
		r.requestPromises()
	}
}

// startPhase2 proposes the adopted values again, and no-ops in the holes between them.
func (r *replica) startPhase2() {
	c, l := &r.campaign, &r.leader
	for index := r.Chosen + 1; index <= r.Log.Last(); index++ {
		slot := r.Log.At(index)
		c.adopt(index, vote{slot.Accepted, slot.Value})
	}
	r.state = proposing
	l.start, l.end, l.written = r.Chosen+1, r.Chosen, r.Chosen
	for i := range l.peers {
		if p := &l.peers[i]; p.next == 0 {
			p.next = max(l.start, p.match+1)
		}
	}
	for l.end < c.lastAdopted && l.barrier == 0 {
		value := paxos.NoOp
		if v, ok := c.adopted[l.end+1]; ok {
			value = v.value
		}
		r.proposeValue(value)
	}
	l.inherited = l.end
	r.campaign = campaign{}
}
