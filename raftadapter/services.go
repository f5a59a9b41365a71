package raftadapter

import (
	"encoding/binary"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumlab/quorumlab/replog"
)

// settled reports whether this node leads and has applied an entry of its own term.
func (r *replica) settled() bool {
	return r.state == raft.StateLeader && r.appliedTerm == r.storage.hard.GetTerm()
}

// Read implements replog.Reader. It waits for the first commit of the term: the library skips
// that check on a single node, which would answer stale after a restart.
func (r *replica) Read(_ time.Duration, token uint64) error {
	if err := r.takesWork(); err != nil {
		return err
	}
	if !r.settled() {
		return replog.ErrBusy
	}
	r.node.ReadIndex(binary.LittleEndian.AppendUint64(nil, token))
	return nil
}

func tokenOf(read raft.ReadState) uint64 { return binary.LittleEndian.Uint64(read.RequestCtx) }

// Transfer implements replog.Transferer.
func (r *replica) Transfer(_ time.Duration, to replog.ID) {
	if r.state == raft.StateLeader {
		r.flushProposals()
		r.node.TransferLeader(uint64(to))
		r.transferring = true
	}
}

// Teach implements replog.Replacer.
func (r *replica) Teach(_ time.Duration, learner replog.ID) uint64 {
	progress, member := r.progress(uint64(learner))
	if !member {
		r.proposeChange(change(pb.ConfChangeAddLearnerNode, learner))
	}
	return progress.Match
}

// Swap implements replog.Replacer, by joint consensus.
func (r *replica) Swap(_ time.Duration, old, learner replog.ID) {
	progress, member := r.progress(uint64(learner))
	if member && progress.IsLearner && votersOf(r.storage.conf).Has(old) {
		r.proposeChange(change(pb.ConfChangeAddNode, learner), change(pb.ConfChangeRemoveNode, old))
	}
}

// maybeLeaveJoint ends a change of members that has stuck. The library drops its own proposal to
// do so during a transfer, and tries again only when it applies another entry.
func (r *replica) maybeLeaveJoint() {
	if len(r.storage.conf.GetVotersOutgoing()) > 0 && r.applied == r.storage.last() {
		r.proposeChange()
	}
}

func change(kind pb.ConfChangeType, id replog.ID) *pb.ConfChangeSingle {
	return &pb.ConfChangeSingle{Type: kind.Enum(), NodeId: new(uint64(id))}
}

// proposeChange may do nothing: while another change is open, the library logs an empty entry.
func (r *replica) proposeChange(changes ...*pb.ConfChangeSingle) {
	if r.settled() {
		r.flushProposals()
		_ = r.node.ProposeConfChange(&pb.ConfChangeV2{Changes: changes}) // the caller repeats it
	}
}

func (r *replica) applyConfChange(e *pb.Entry) {
	changes := &pb.ConfChangeV2{}
	if err := proto.Unmarshal(e.GetData(), changes); err != nil {
		panic(err) // checkEntries has decoded it before
	}
	s := r.storage
	s.conf, s.confIndex = r.node.ApplyConfChange(changes), e.GetIndex()
	// The old member is switched off on the strength of this commit index, so it must be durable.
	seq := r.out.Write(encode(&r.out, &pb.Message{Term: s.hard.Term, Vote: s.hard.Vote, Commit: s.hard.Commit}), true)
	r.held.Push(heldMessages{seq: seq, voters: votersOf(s.conf)})
}

// votersOf includes the outgoing half of a joint configuration.
func votersOf(conf *pb.ConfState) replog.Set {
	var voters replog.Set
	for _, half := range [][]uint64{conf.GetVoters(), conf.GetVotersOutgoing()} {
		for _, id := range half {
			voters = voters.With(replog.ID(id))
		}
	}
	return voters
}
