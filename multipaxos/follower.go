package multipaxos

import (
	"time"

	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
)

// follower is what a node knows of the ballot that it has promised. A new promise clears it.
type follower struct {
	leader replog.ID
	// announced is the most that the leader has called chosen.
	announced uint64
	// received and durable are where the last searches for those prefixes ended.
	received, durable uint64
}

// pendingAck is an Accepted that waits for write seq.
type pendingAck struct {
	to               replog.ID
	seq, first, last uint64
}

const (
	// Chosen values travel in small pages, so that a slow link shows progress within a timeout.
	fetchPageBytes = 128 << 10
	fetchPages     = 32
	// A candidate at most this far behind gets the chosen values with the promise, which saves
	// it a round trip. One further behind fetches them from a single node.
	smallLagBytes = 64 << 10
)

func (r *replica) promise(ballot paxos.Ballot) {
	r.flushProposals()
	r.PromiseAll(ballot)
	r.follower = follower{}
	r.acks.Clear()
}

func (r *replica) becomeFollower(now time.Duration) {
	r.flushProposals()
	r.state, r.follower.leader = following, replog.None
	r.campaign, r.leader = campaign{}, leader{}
	r.timer.Redraw(now)
}

func (r *replica) reject(to replog.ID, ballot paxos.Ballot) {
	r.Out.Send(to, replog.Vote, paxos.Reject{Ballot: ballot, Promised: r.Promised}.Encode(&r.Out))
}

// follow takes from as the leader of ballot, unless a higher one is promised.
func (r *replica) follow(now time.Duration, from replog.ID, ballot paxos.Ballot) bool {
	if ballot != r.Promised || r.state != following || ballot == 0 {
		if ballot < r.Promised || r.isOwn(ballot) || ballot == 0 {
			r.reject(from, ballot)
			return false
		}
		if ballot > r.Promised {
			r.promise(ballot)
		}
		r.becomeFollower(now)
	}
	r.follower.leader = from
	r.timer.HeardLeader(now)
	return true
}

func (r *replica) stepFollower(now time.Duration, from replog.ID, f paxos.Frame) {
	switch f.Type() {
	case paxos.TypeAccept:
		m := f.Accept()
		// Out of reach, nothing is stored, and the empty acknowledgement shows the leader the gap.
		last := m.First - 1
		r.learn(m.Chosen)
		if r.Log.InReach(m.First) {
			last = r.Accept(f)
			r.learn(m.Chosen)
		}
		r.acks.Push(pendingAck{from, r.Out.Awaited(), m.First, last})
	case paxos.TypeCommit:
		r.learn(f.Commit().Chosen)
	case paxos.TypeHeartbeat:
		m := f.Heartbeat()
		r.learn(m.Chosen)
		reply := paxos.HeartbeatReply{Ballot: m.Ballot, Received: r.receivedPrefix(), Durable: r.durablePrefix(), Beat: m.Beat, Sent: m.Sent}
		r.Out.Send(from, replog.Heartbeat, reply.Encode(&r.Out))
	case paxos.TypeSnapshot:
		s := f.Snapshot()
		r.Install(s)
		r.learn(s.Index)
		r.acks.Push(pendingAck{from, r.Out.Awaited(), s.Index + 1, s.Index})
	default:
		r.learn(f.Commit().Chosen)
		r.prepare(now, true)
	}
}

// learn extends the chosen prefix. Only a value accepted in the leader's own ballot is sure to
// be the one that the leader saw chosen.
func (r *replica) learn(announced uint64) {
	r.follower.announced = max(r.follower.announced, announced)
	for r.Chosen < r.follower.announced && r.Chosen < r.Log.Last() && r.Log.At(r.Chosen+1).Accepted == r.Promised {
		r.ChooseNext()
	}
}

func (r *replica) receivedPrefix() uint64 {
	end := max(r.follower.received, r.Chosen)
	for end < r.Log.Last() && r.Log.At(end+1).Accepted == r.Promised {
		end++
	}
	r.follower.received = end
	return end
}

func (r *replica) durablePrefix() uint64 {
	// Trimmed slots are chosen, so to vouch for them is safe even before the snapshot is durable.
	end := max(r.follower.durable, r.Applied, r.Log.Base())
	for end < r.Log.Last() {
		slot := r.Log.At(end + 1)
		if end >= r.Chosen && slot.Accepted != r.Promised || !r.Out.IsDurable(slot.Seq) {
			break
		}
		end++
	}
	r.follower.durable = end
	return end
}

func (r *replica) sendAcks() {
	for r.acks.Len() > 0 && r.Out.IsDurable(r.acks.Front().seq) {
		ack := r.acks.Pop()
		m := paxos.Accepted{Ballot: r.Promised, First: ack.first, Last: ack.last, Durable: r.durablePrefix()}
		r.Out.Send(ack.to, replog.Ack, m.Encode(&r.Out))
	}
}

// shuns reports whether check-quorum makes this node ignore candidates.
func (r *replica) shuns(now time.Duration) bool {
	if r.leads() {
		return r.cfg.Election.CheckQuorum
	}
	return r.follower.leader != replog.None && r.timer.InLease(now)
}

// onProbe never compares logs: in Paxos any node can lead.
func (r *replica) onProbe(now time.Duration, from replog.ID, ballot paxos.Ballot) {
	if ballot.Round() <= r.Promised.Round() {
		r.reject(from, ballot)
	} else if !r.shuns(now) {
		r.Out.Send(from, replog.Vote, paxos.ProbeReply(&r.Out, ballot))
	}
}

func (r *replica) onPrepare(now time.Duration, from replog.ID, m paxos.Prepare) {
	switch {
	case m.Ballot < r.Promised || r.isOwn(m.Ballot):
		r.reject(from, m.Ballot)
		return
	case m.Ballot == r.Promised:
	case !m.Forced && r.shuns(now):
		return
	default:
		r.promise(m.Ballot)
		r.becomeFollower(now)
	}
	if m.First > r.Log.Base() && m.First <= r.Chosen {
		limit := min(smallLagBytes, r.cfg.Limits.MessageBytes)
		if end, size := r.Log.Span(m.First, r.Chosen, limit); end == r.Chosen && size <= limit {
			r.Serve(from, paxos.Fetch{Ballot: m.Ballot, First: m.First}, limit, 1)
		}
	}
	r.SendDurably(from, replog.Vote, r.Report(m.Ballot, m.First, r.Log.Last(), r.pageBytes()))
}

func (r *replica) pageBytes() int { return min(fetchPageBytes, r.cfg.Limits.MessageBytes) }

// onFetch serves only the promised ballot. So a node never knows a value that was chosen in a
// ballot above its promise, and a leader never learns of a rival's choice and carries on.
func (r *replica) onFetch(from replog.ID, m paxos.Fetch) {
	if m.Ballot != r.Promised {
		r.reject(from, m.Ballot)
		return
	}
	r.Serve(from, m, r.pageBytes(), fetchPages)
}
