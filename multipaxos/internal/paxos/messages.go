package paxos

import "github.com/quorumlab/quorumlab/replog"

// Probe encodes the question whether ballot would get a promise: the counterpart of a pre-vote.
func Probe(out *replog.Outbox, ballot Ballot) Frame {
	return fill(out.Alloc(headerSize(1)), TypeProbe, uint64(ballot))
}

// ProbeReply encodes a yes to a Probe.
func ProbeReply(out *replog.Outbox, ballot Ballot) Frame {
	return fill(out.Alloc(headerSize(1)), TypeProbeReply, uint64(ballot))
}

// Prepare asks for a promise, and for the votes from slot First on.
type Prepare struct {
	Ballot Ballot
	First  uint64
	// Forced overrides the lease of a leader that is handing over.
	Forced bool
}

// Encode returns the message's bytes.
func (m Prepare) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(3)), TypePrepare, uint64(m.Ballot), m.First, bit(m.Forced))
}

// Prepare decodes a frame of that type.
func (f Frame) Prepare() Prepare { return Prepare{f.Ballot(), f.word(1), f.word(2) != 0} }

// Promise is one page of the answer to a Prepare. Acceptor.Report encodes it.
type Promise struct {
	Ballot Ballot
	First  uint64
	// Chosen ends the prefix that the acceptor reports no votes for. It may be compacted.
	Chosen uint64
	// More says that another page follows on request.
	More  bool
	Votes Votes
}

// Promise decodes a frame of that type.
func (f Frame) Promise() Promise {
	return Promise{f.Ballot(), f.word(1), f.word(2), f.word(3) != 0, Votes(f[headerSize(4):])}
}

// Reject refuses Ballot because of Promised. Slot is zero where the promise covers all slots.
type Reject struct {
	Ballot, Promised Ballot
	Slot             uint64
}

// Encode returns the message's bytes.
func (m Reject) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(3)), TypeReject, uint64(m.Ballot), uint64(m.Promised), m.Slot)
}

// Reject decodes a frame of that type.
func (f Frame) Reject() Reject { return Reject{f.Ballot(), Ballot(f.word(1)), f.word(2)} }

// Accept proposes values for the slots from First on. Chosen is as in Commit.
type Accept struct {
	Ballot        Ballot
	First, Chosen uint64
	Values        Values
}

// Encode returns the message's bytes.
func (m Accept) Encode(out *replog.Outbox) Frame {
	room := out.Alloc(headerSize(3) + len(m.Values))
	copy(room[headerSize(3):], m.Values)
	return fill(room, TypeAccept, uint64(m.Ballot), m.First, m.Chosen)
}

// Accept decodes a frame of that type.
func (f Frame) Accept() Accept {
	return Accept{f.Ballot(), f.word(1), f.word(2), Values(f[headerSize(3):])}
}

// Accepted says that the slots First to Last, which may be none, are durable.
type Accepted struct {
	Ballot      Ballot
	First, Last uint64
	// Durable ends the prefix in which each slot is durable, and chosen or accepted in Ballot.
	Durable uint64
}

// Encode returns the message's bytes.
func (m Accepted) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(4)), TypeAccepted, uint64(m.Ballot), m.First, m.Last, m.Durable)
}

// Accepted decodes a frame of that type.
func (f Frame) Accepted() Accepted { return Accepted{f.Ballot(), f.word(1), f.word(2), f.word(3)} }

// Commit says that what was proposed in Ballot is chosen: through slot Chosen in Multi-Paxos,
// and for that slot alone in Basic Paxos.
type Commit struct {
	Ballot Ballot
	Chosen uint64
}

// Encode returns the message's bytes.
func (m Commit) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(2)), TypeCommit, uint64(m.Ballot), m.Chosen)
}

// Commit decodes a frame of that type.
func (f Frame) Commit() Commit { return Commit{f.Ballot(), f.word(1)} }

// Heartbeat asserts leadership. The reply echoes Beat, which confirms reads, and Sent, the last
// slot sent before it, which exposes losses without a guess at the round-trip time.
type Heartbeat struct {
	Ballot             Ballot
	Chosen, Beat, Sent uint64
}

// Encode returns the message's bytes.
func (m Heartbeat) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(4)), TypeHeartbeat, uint64(m.Ballot), m.Chosen, m.Beat, m.Sent)
}

// Heartbeat decodes a frame of that type.
func (f Frame) Heartbeat() Heartbeat { return Heartbeat{f.Ballot(), f.word(1), f.word(2), f.word(3)} }

// HeartbeatReply answers a Heartbeat. Durable is as in Accepted; Received includes the slots
// that are still on their way to the disk.
type HeartbeatReply struct {
	Ballot                        Ballot
	Received, Durable, Beat, Sent uint64
}

// Encode returns the message's bytes.
func (m HeartbeatReply) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(5)), TypeHeartbeatReply, uint64(m.Ballot), m.Received, m.Durable, m.Beat, m.Sent)
}

// HeartbeatReply decodes a frame of that type.
func (f Frame) HeartbeatReply() HeartbeatReply {
	return HeartbeatReply{f.Ballot(), f.word(1), f.word(2), f.word(3), f.word(4)}
}

// Fetch asks for the chosen values from slot First on.
type Fetch struct {
	Ballot Ballot
	First  uint64
}

// Encode returns the message's bytes.
func (m Fetch) Encode(out *replog.Outbox) Frame {
	return fill(out.Alloc(headerSize(2)), TypeFetch, uint64(m.Ballot), m.First)
}

// Fetch decodes a frame of that type.
func (f Frame) Fetch() Fetch { return Fetch{f.Ballot(), f.word(1)} }

// Learn carries chosen values for the slots from First on. Acceptor.Serve encodes it.
type Learn struct {
	Ballot Ballot
	First  uint64
	// Final marks the last answer to a Fetch.
	Final  bool
	Values Values
}

// Learn decodes a frame of that type.
func (f Frame) Learn() Learn {
	return Learn{f.Ballot(), f.word(1), f.word(2) != 0, Values(f[headerSize(3):])}
}

// Snapshot is the state and the membership as of slot Index.
type Snapshot struct {
	Index   uint64
	Members Members
	State   []byte
}

// Encode returns the message's bytes. They are too many to leave in the outbox's arena.
func (m Snapshot) Encode(ballot Ballot) Frame {
	room := make([]byte, headerSize(4), headerSize(4)+len(m.State))
	return append(fill(room, TypeSnapshot, uint64(ballot), m.Index, uint64(m.Members.Voters), uint64(m.Members.Former)), m.State...)
}

// Snapshot decodes a frame of that type.
func (f Frame) Snapshot() Snapshot {
	return Snapshot{f.word(1), Members{replog.Set(f.word(2)), replog.Set(f.word(3))}, f[headerSize(4):]}
}

// Takeover encodes a leader's order to stand at once. It carries a Commit, so that a new member
// knows of its vote.
func Takeover(out *replog.Outbox, m Commit) Frame {
	return fill(out.Alloc(headerSize(2)), TypeTakeover, uint64(m.Ballot), m.Chosen)
}
