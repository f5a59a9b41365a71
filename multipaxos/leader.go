package multipaxos

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

// leader is the state of one ballot's owner.
type leader struct {
	// The slots start to end are proposed in this ballot, and those through written have been
	// handed to the disk. Those through inherited came from phase 1.
	start, end, written, inherited uint64
	// barrier, if not zero, is the slot of an open change of members. It is the same as end.
	barrier uint64

	peers []peer
	// last is the most recent Accept, which the disk and all up-to-date peers share.
	last encodedAccept

	nextTick time.Duration
	// ticks counts heartbeat intervals since the last check of the quorum.
	ticks int
	// active have been heard since that check.
	active replog.Set
	// beat numbers the rounds of heartbeats.
	beat    uint64
	beatDue bool
	reads   ring.Queue[pendingRead]

	// heir is to take over, unless heirDeadline passes first.
	heir         replog.ID
	heirDeadline time.Duration
	heirTold     bool
}

type encodedAccept struct {
	first, last uint64
	frame       paxos.Frame
}

// pendingRead waits for a quorum to answer a beat that began after it.
type pendingRead struct {
	replog.Grant
	beat uint64
}

// maxOpenSlots bounds the slots that are proposed and not chosen. Each new leader may add a
// window to those it inherits, so the caller's window alone would not.
const maxOpenSlots = 2 * replog.MaxWindow

func (r *replica) becomeLeader(now time.Duration) {
	r.state = recovering
	r.timer.HeardLeader(now)
	r.leader = leader{nextTick: now + r.cfg.Election.Heartbeat, beatDue: true}
	r.enlistVoters(now)
}

func (r *replica) takesWork() error {
	switch l := &r.leader; {
	case !r.leads():
		return replog.ErrNotLeader
	case r.state == recovering || l.barrier != 0:
		return replog.ErrBusy
	}
	return nil
}

func (r *replica) Propose(_ time.Duration, entry []byte) error {
	l := &r.leader
	if err := r.takesWork(); err != nil {
		return err
	}
	if l.heir != replog.None || l.end-r.Chosen >= maxOpenSlots {
		return replog.ErrBusy
	}
	l.end++
	r.claim(r.Log.PutEntry(l.end, entry))
	return nil
}

func (r *replica) proposeValue(value paxos.Value) {
	l := &r.leader
	l.end++
	r.claim(r.Log.Put(l.end, value))
	if value.ChangesMembers() {
		l.barrier = l.end
	}
}

// claim is the leader's own acceptance. Its write follows at the next Drain.
func (r *replica) claim(slot *paxos.Slot) {
	const unwritten = ^uint64(0)
	slot.Accepted, slot.Acks, slot.Seq = r.Promised, 0, unwritten
}

// flushProposals writes what the leader has accepted since the last call. It must run before
// the ballot ends, or a promise could report values that are not on the disk.
func (r *replica) flushProposals() {
	for l := &r.leader; l.written < l.end; {
		first := l.written + 1
		last, size := r.Log.Span(first, l.end, r.cfg.Limits.MessageBytes)
		l.last = encodedAccept{first, last, r.Log.EncodeAccept(&r.Out, r.Promised, r.Chosen, first, last, size)}
		seq := r.Out.Write(l.last.frame, true)
		for index := first; index <= last; index++ {
			r.Log.At(index).Seq = seq
		}
		l.written = last
	}
}

// lead does a leader's work for one Drain.
func (r *replica) lead(now time.Duration) {
	l := &r.leader
	if r.state == proposing {
		r.choose()
		if l.barrier != 0 && r.Chosen == l.barrier {
			r.crossBarrier(now)
		}
	}
	if r.state == proposing {
		r.flushProposals()
		for i := range l.peers {
			r.replicate(now, &l.peers[i])
		}
		l.last.first = 0 // its bytes go with this Output
		if l.heir != replog.None || !r.Members.Voters.Has(r.cfg.ID) {
			r.handOver(now)
		}
	}
	if l.beatDue {
		r.sendHeartbeats()
	}
	if l.reads.Len() > 0 {
		r.grantReads()
	}
}

// choose extends the chosen prefix over the slots that a quorum holds.
func (r *replica) choose() {
	l := &r.leader
	for r.Chosen < l.written {
		index := r.Chosen + 1
		slot := r.Log.At(index)
		votes := slot.Acks
		if r.Out.IsDurable(slot.Seq) {
			votes = votes.With(r.cfg.ID)
		}
		for i := range l.peers {
			if p := &l.peers[i]; p.match >= index {
				votes = votes.With(p.id)
			}
		}
		if !votes.IsQuorumOf(r.Members.Voters) {
			return
		}
		r.ChooseNext()
	}
}

func (r *replica) tick(now time.Duration) {
	l, cfg := &r.leader, r.cfg.Election
	l.nextTick, l.beatDue = now+cfg.Heartbeat, true
	if l.ticks++; l.ticks >= cfg.Beats() {
		if cfg.CheckQuorum && !l.active.With(r.cfg.ID).IsQuorumOf(r.Members.Voters) {
			r.becomeFollower(now)
			return
		}
		l.ticks, l.active = 0, 0
	}
	l.heirTold = false
	if now >= l.heirDeadline {
		l.heir = replog.None
	}
	if r.state == recovering {
		r.retryRecovery(now)
	}
}

func (r *replica) sendHeartbeats() {
	l := &r.leader
	l.beat++
	l.beatDue = false
	for i := range l.peers {
		p := &l.peers[i]
		m := paxos.Heartbeat{Ballot: r.Promised, Chosen: r.Chosen, Beat: l.beat, Sent: max(p.next, 1) - 1}
		r.Out.Send(p.id, replog.Heartbeat, m.Encode(&r.Out))
		p.told = r.Chosen
	}
}

// Read implements replog.Reader. An earlier leader may have acknowledged any inherited slot, so
// the read waits for them all.
func (r *replica) Read(_ time.Duration, token uint64) error {
	if err := r.takesWork(); err != nil {
		return err
	}
	l := &r.leader
	l.reads.Push(pendingRead{replog.Grant{Token: token, Index: max(r.Chosen, l.inherited)}, l.beat + 1})
	l.beatDue = true
	return nil
}

func (r *replica) grantReads() {
	l, out := &r.leader, r.Out.Pending()
	for l.reads.Len() > 0 {
		confirmed := replog.SetOf(r.cfg.ID)
		for i := range l.peers {
			if p := &l.peers[i]; p.beat >= l.reads.Front().beat {
				confirmed = confirmed.With(p.id)
			}
		}
		if !confirmed.IsQuorumOf(r.Members.Voters) {
			return
		}
		out.Grants = append(out.Grants, l.reads.Pop().Grant)
	}
}
