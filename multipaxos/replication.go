package multipaxos

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

// peer is a leader's view of one follower.
type peer struct {
	id replog.ID
	// match ends the prefix that the peer holds durably. next is the first slot not yet sent,
	// or zero before phase 2.
	match, next uint64
	// told is the chosen prefix that the peer was last sent. beat is the last that it answered.
	told, beat uint64
	heardAt    time.Duration

	inflight      ring.Queue[sentAccept]
	inflightBytes int
	// Slots through resent have been sent again, and so have all before heartbeat resentBeat:
	// older evidence of their loss is stale.
	resent, resentBeat uint64

	// snapshot, if not zero, is the index of one under way, to be sent again at snapshotRetry.
	snapshot      uint64
	snapshotRetry time.Duration
	snapshotSends int
	// pin, if not zero, is the last snapshot sent to a peer that has not caught up since.
	pin uint64
}

type sentAccept struct {
	last  uint64
	bytes int
}

// peer returns nil for a node that the leader does not replicate to.
func (r *replica) peer(id replog.ID) *peer {
	for i := range r.leader.peers {
		if p := &r.leader.peers[i]; p.id == id {
			return p
		}
	}
	return nil
}

func (r *replica) heard(now time.Duration, from replog.ID) *peer {
	p := r.peer(from)
	if p != nil {
		p.heardAt = now
		r.leader.active = r.leader.active.With(from)
	}
	return p
}

func (r *replica) hears(now time.Duration, p *peer) bool {
	return p != nil && now-p.heardAt <= 2*r.cfg.Election.Timeout
}

func (r *replica) stepLeader(now time.Duration, from replog.ID, f paxos.Frame) {
	p := r.heard(now, from)
	if p == nil {
		return
	}
	if f.Type() == paxos.TypeAccepted {
		r.onAccepted(p, f.Accepted())
	} else {
		r.onHeartbeatReply(p, f.HeartbeatReply())
	}
}

func (r *replica) onAccepted(p *peer, m paxos.Accepted) {
	r.matched(p, m.Durable)
	if m.First <= p.match+1 || r.state != proposing || m.First > r.leader.end+1 {
		return
	}
	// The peer has a gap. What it holds beyond the gap counts all the same.
	l := &r.leader
	for index := max(m.First, l.start, r.Log.Base()+1); index <= min(m.Last, l.end); index++ {
		slot := r.Log.At(index)
		slot.Acks = slot.Acks.With(p.id)
	}
	first, last := max(p.match, p.resent)+1, m.First-1
	if first > last || p.snapshot != 0 {
		return
	}
	if first > r.Log.Base() {
		if end, _ := r.Log.Span(first, last, r.cfg.Limits.MessageBytes); end == last {
			for p.resent = last; first <= last; {
				first, _ = r.sendAccept(p, first, last)
			}
			return
		}
	}
	r.rewind(p, p.match)
}

func (r *replica) onHeartbeatReply(p *peer, m paxos.HeartbeatReply) {
	p.beat = max(p.beat, m.Beat)
	r.matched(p, m.Durable)
	if m.Received < m.Sent && m.Beat > p.resentBeat && p.snapshot == 0 && p.next != 0 {
		r.rewind(p, m.Received)
	}
}

// matched acts on old news too: what was sent since may lie below a match from before phase 2.
func (r *replica) matched(p *peer, durable uint64) {
	p.match = max(p.match, durable)
	for p.inflight.Len() > 0 && p.inflight.Front().last <= durable {
		p.inflightBytes -= p.inflight.Pop().bytes
	}
	if p.next != 0 {
		p.next = max(p.next, durable+1)
	}
	if p.pin != 0 {
		if durable >= p.snapshot {
			p.snapshot, p.snapshotSends = 0, 0
		}
		if durable >= r.Snapshot.Index && durable > p.pin {
			p.pin = 0
		}
	}
}

// rewind sends everything after slot held again. The match can go back with it: a restarted
// peer may have forgotten that slots of an earlier ballot are chosen.
func (r *replica) rewind(p *peer, held uint64) {
	p.resent, p.resentBeat = max(p.resent, p.next-1), r.leader.beat
	p.match, p.next = min(p.match, held), min(p.next, held+1)
	p.inflight.Clear()
	p.inflightBytes = 0
}

// replicate sends a peer what it lacks, as far as the limits allow.
func (r *replica) replicate(now time.Duration, p *peer) {
	if p.next <= r.Log.Base() || p.snapshot != 0 {
		r.maybeSendSnapshot(now, p)
		return
	}
	limits := &r.cfg.Limits
	for p.inflight.Len() < limits.InflightMessages && p.inflightBytes < limits.InflightBytes {
		if p.next > r.leader.end {
			if r.eager && p.told < r.Chosen {
				p.told = r.Chosen
				r.Out.Send(p.id, replog.Commit, paxos.Commit{Ballot: r.Promised, Chosen: r.Chosen}.Encode(&r.Out))
			}
			return
		}
		var bytes int
		if p.next, bytes = r.sendAccept(p, p.next, r.leader.end); bytes > 0 {
			p.inflight.Push(sentAccept{p.next - 1, bytes})
			p.inflightBytes += bytes
		}
	}
}

// sendAccept sends one message with the first run of slots that the peer has not acknowledged.
// It returns the slot to go on from, and the bytes sent. A slot chosen in an earlier ballot goes
// out in this one, which is safe because no ballot can propose another value for it.
func (r *replica) sendAccept(p *peer, first, last uint64) (next uint64, bytes int) {
	l := &r.leader
	accept := l.last
	if accept.first != first || accept.last > last {
		acked := func(index uint64) bool { return index >= l.start && r.Log.At(index).Acks.Has(p.id) }
		for acked(first) {
			if first++; first > last {
				return first, 0
			}
		}
		last, _ = r.Log.Span(first, last, r.cfg.Limits.MessageBytes)
		end := first
		for end < last && !acked(end+1) {
			end++
		}
		_, size := r.Log.Span(first, end, r.cfg.Limits.MessageBytes)
		accept = encodedAccept{first, end, r.Log.EncodeAccept(&r.Out, r.Promised, r.Chosen, first, end, size)}
	}
	r.Out.Send(p.id, replog.Append, accept.frame)
	p.told = r.Chosen
	return accept.last + 1, len(accept.frame)
}

func (r *replica) maybeSendSnapshot(now time.Duration, p *peer) {
	if !r.hears(now, p) {
		p.pin = 0
		return
	}
	if p.snapshot != 0 && now < p.snapshotRetry {
		return
	}
	r.rewind(p, p.match)
	p.snapshot, p.pin = r.Snapshot.Index, r.Snapshot.Index
	p.snapshotRetry = now + r.cfg.Election.SnapshotWait(len(r.Snapshot.State), p.snapshotSends)
	p.snapshotSends++
	r.Out.Send(p.id, replog.Snapshot, r.Snapshot.Encode(r.Promised))
}

func (r *replica) pinned() uint64 {
	var lowest uint64
	for i := range r.leader.peers {
		p := &r.leader.peers[i]
		if needs := max(p.pin, p.match); p.pin != 0 && (lowest == 0 || needs < lowest) {
			lowest = needs
		}
	}
	return lowest
}
