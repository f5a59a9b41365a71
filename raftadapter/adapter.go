// Package raftadapter puts go.etcd.io/raft/v3, unmodified, behind the replog interface.
//
// It drives a RawNode with asynchronous storage writes, so that a leader replicates while its
// own disk is busy. The library draws election timeouts from crypto/rand, which no seed reaches.
// So only a leader is ticked, and followers campaign from the lab's shared timer, which restarts
// wherever the library's own would.
package raftadapter

import (
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/election"
)

// Protocol returns etcd/raft as a contestant.
func Protocol() replog.Protocol {
	return replog.Protocol{Name: "raft", Open: open, Describe: describe, Advise: advise}
}

type replica struct {
	cfg     replog.Config
	node    *raft.RawNode
	storage *storage
	out     replog.Outbox

	// As of the last Ready:
	state                raft.StateType
	leader               uint64
	applied, appliedTerm uint64

	timer    election.Timer
	nextTick time.Duration
	// leaderTerm is the highest term in which a leader was heard since the last Drain.
	leaderTerm uint64
	// timedTerm and timedState are those that the timer was last told of.
	timedTerm  uint64
	timedState raft.StateType
	granted    bool

	// proposals go to the library as one message, which it replicates as one.
	proposals    []*pb.Entry
	transferring bool
	// held wait for writes, in order.
	held ring.Queue[heldMessages]
	// voters is what Status reports.
	voters    replog.Set
	transfers []snapshotTransfer
}

func open(cfg replog.Config, records [][]byte) (_ replog.Replica, err error) {
	if err := cfg.Election.Validate(); err != nil {
		return nil, err
	}
	defer stopOnPanic(&err)
	r := &replica{cfg: cfg, timer: election.NewTimer(cfg.Election, cfg.Seed)}
	if r.storage, err = recoverStorage(cfg.Founders, records); err != nil {
		return nil, err
	}
	if snapshot := r.storage.snapshot; !raft.IsEmptySnap(snapshot) {
		r.restore(snapshot)
	}
	r.voters, r.timedTerm = votersOf(r.storage.conf), r.storage.hard.GetTerm()
	raftConfig := Config(cfg, r.storage)
	raftConfig.Applied = r.applied
	if r.node, err = raft.NewRawNode(raftConfig); err != nil {
		return nil, err
	}
	if !cfg.CampaignFirst {
		r.timer.Redraw(cfg.Now)
	}
	return r, nil
}

func (r *replica) Step(now time.Duration, from replog.ID, msg []byte) (err error) {
	m, err := decodeMessage(msg)
	if err != nil {
		return err
	}
	if m.GetFrom() != uint64(from) || m.GetTo() != uint64(r.cfg.ID) {
		return fmt.Errorf("%w: a Raft message from %d to %d", replog.ErrMalformed, m.GetFrom(), m.GetTo())
	}
	defer stopOnPanic(&err)
	r.flushProposals()
	r.observe(now, m)
	// The one error is a reply from a node that is no longer a member, which is to be ignored.
	_ = r.node.Step(m)
	return nil
}

func (r *replica) takesWork() error {
	if r.state != raft.StateLeader {
		return replog.ErrNotLeader
	}
	return nil
}

func (r *replica) Propose(_ time.Duration, entry []byte) error {
	if err := r.takesWork(); err != nil {
		return err
	}
	// During a transfer the library would drop the entry, with no change of term to say so.
	if r.transferring = r.transferring && r.node.BasicStatus().LeadTransferee != raft.None; r.transferring {
		return replog.ErrBusy
	}
	// A leader that is removing itself must not end up with the longest log: the others may still
	// need its vote, which it would refuse, and it can no longer stand.
	if !slices.Contains(r.storage.conf.GetVoters(), uint64(r.cfg.ID)) {
		return replog.ErrBusy
	}
	data := r.out.Alloc(len(entry)) // the library makes its own copy
	copy(data, entry)
	r.proposals = append(r.proposals, &pb.Entry{Data: data})
	return nil
}

func (r *replica) flushProposals() {
	if len(r.proposals) > 0 {
		// They are dropped only if the role has changed, which the caller is about to see.
		_ = r.node.Step(&pb.Message{Type: pb.MsgProp.Enum(), From: new(uint64(r.cfg.ID)), Entries: r.proposals})
		r.proposals = r.proposals[:0]
	}
}

func (r *replica) Status() replog.Status {
	s := replog.Status{Leader: replog.ID(r.leader), Epoch: r.storage.hard.GetTerm(), Commit: r.storage.hard.GetCommit(), Voters: r.voters}
	switch r.state {
	case raft.StateLeader:
		s.Role, s.Pinned = replog.Leader, r.pinned()
		if r.appliedTerm != s.Epoch {
			s.Stage = replog.Committing
		}
	case raft.StateCandidate, raft.StatePreCandidate:
		s.Role = replog.Candidate
	default:
	}
	return s
}
