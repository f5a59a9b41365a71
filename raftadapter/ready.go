package raftadapter

import (
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumlab/quorumlab/replog"
)

// heldMessages wait for write seq. If voters is not zero, Status may report them afterwards.
type heldMessages struct {
	seq      uint64
	messages []*pb.Message
	voters   replog.Set
}

func (r *replica) Drain(now time.Duration) *replog.Output {
	r.advance(now)
	if r.storage.wanted {
		r.out.Pending().WantSnapshot, r.storage.wanted = true, false
	}
	return r.out.Flip(r.deadline())
}

// advance moves all that the library has ready into the pending Output.
func (r *replica) advance(now time.Duration) {
	r.flushProposals()
	for r.node.HasReady() {
		ready := r.node.Ready()
		if ready.SoftState != nil {
			r.state, r.leader = ready.RaftState, ready.Lead
		}
		r.handle(now, &ready)
		r.release(now)
	}
	r.retime(now)
}

func (r *replica) handle(now time.Duration, ready *raft.Ready) {
	var votes []*pb.Message
	for _, m := range ready.Messages {
		switch m.GetType() {
		case pb.MsgStorageAppend:
			r.write(m, ready.MustSync)
		case pb.MsgStorageApply:
			r.apply(m)
		case pb.MsgVote:
			votes = append(votes, m)
		default:
			r.send(now, m)
		}
	}
	if votes != nil {
		// The library lets these leave at once. A node could then win a term that is not on its
		// disk, crash, and win the same term again with another log.
		r.held.Push(heldMessages{seq: r.out.Awaited(), messages: votes})
	}
	for _, read := range ready.ReadStates {
		out := r.out.Pending()
		out.Grants = append(out.Grants, replog.Grant{Token: tokenOf(read), Index: read.Index})
	}
}

func (r *replica) write(m *pb.Message, mustSync bool) {
	record := &pb.Message{Entries: m.Entries, Term: m.Term, Vote: m.Vote, Commit: m.Commit, Snapshot: m.Snapshot}
	if err := r.storage.save(record); err != nil {
		panic(err) // the library's own entries continue its log
	}
	switch {
	case m.Snapshot != nil:
		// MustSync overlooks snapshots.
		r.storage.checkpoint(&r.out, true)
	case m.Term != nil || len(m.Entries) > 0:
		r.out.Write(encode(&r.out, record), mustSync)
	}
	for _, response := range m.Responses {
		if response.GetType() == pb.MsgVoteResp && !response.GetReject() && response.GetTo() != uint64(r.cfg.ID) {
			r.granted = true
		}
	}
	if len(m.Responses) > 0 {
		r.held.Push(heldMessages{seq: r.out.Awaited(), messages: m.Responses})
	}
}

func (r *replica) Synced(now time.Duration, seq uint64) {
	r.flushProposals()
	r.out.Synced(seq)
	r.release(now)
}

func (r *replica) release(now time.Duration) {
	for r.held.Len() > 0 && r.out.IsDurable(r.held.Front().seq) {
		front := r.held.Front()
		held := *front
		front.messages = nil
		r.held.Drop(1)
		for _, m := range held.messages {
			if m.GetTo() != uint64(r.cfg.ID) {
				r.send(now, m)
				continue
			}
			if m.Snapshot != nil {
				r.restore(m.Snapshot)
			}
			_ = r.node.Step(m) // refused only after this node's own removal
		}
		if held.voters != 0 {
			r.voters = held.voters
		}
	}
}

func (r *replica) restore(snapshot *pb.Snapshot) {
	meta, out := snapshot.GetMetadata(), r.out.Pending()
	out.Snapshot, out.Committed = &replog.Entry{Index: meta.GetIndex(), Data: snapshot.GetData()}, out.Committed[:0]
	r.applied, r.appliedTerm, r.voters = meta.GetIndex(), meta.GetTerm(), votersOf(meta.GetConfState())
}

func (r *replica) apply(m *pb.Message) {
	out := r.out.Pending()
	for _, e := range m.Entries {
		entry := replog.Entry{Index: e.GetIndex()}
		if e.GetType() == pb.EntryNormal {
			entry.Data = e.GetData()
		} else {
			r.applyConfChange(e)
		}
		out.Committed = append(out.Committed, entry)
		r.applied, r.appliedTerm = e.GetIndex(), e.GetTerm()
	}
	for _, response := range m.Responses {
		_ = r.node.Step(response) // a local message is never refused
	}
}

func (r *replica) send(now time.Duration, m *pb.Message) {
	to := replog.ID(m.GetTo())
	if m.GetType() == pb.MsgSnap {
		r.sentSnapshot(now, m)
		r.out.Send(to, replog.Snapshot, must(proto.Marshal(m)))
		return
	}
	r.out.Send(to, kindOf(m), encode(&r.out, m))
}
