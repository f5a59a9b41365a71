package raftadapter

import (
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// observe does the timer's part for a message that is about to be stepped.
func (r *replica) observe(now time.Duration, m *pb.Message) {
	switch m.GetType() {
	case pb.MsgApp, pb.MsgHeartbeat, pb.MsgSnap:
		r.leaderTerm = max(r.leaderTerm, m.GetTerm())
	case pb.MsgVote, pb.MsgPreVote:
		r.expireLease(now)
	default:
	}
}

// expireLease gives a follower the ticks that it has not had, once a timeout has passed without
// word from the leader. A vote request is the only thing that depends on them.
func (r *replica) expireLease(now time.Duration) {
	status := r.node.BasicStatus()
	if status.RaftState == raft.StateLeader || r.leaderTerm >= status.GetTerm() || r.timer.InLease(now) {
		return
	}
	for range r.cfg.Election.Beats() {
		r.node.TickQuiesced() // Tick would campaign at an unseeded time
	}
}

// retime restarts the timer wherever the library restarted its own since the last Drain.
func (r *replica) retime(now time.Duration) {
	term := r.storage.hard.GetTerm()
	heard := r.leaderTerm >= term && r.leaderTerm != 0
	if term != r.timedTerm || r.state != r.timedState {
		switch {
		case r.state == raft.StatePreCandidate:
		case r.state == raft.StateLeader:
			r.nextTick = now + r.cfg.Election.Heartbeat
			r.timer.HeardLeader(now)
		case r.state == raft.StateCandidate || r.timedState == raft.StateLeader || heard || r.granted:
			r.timer.Redraw(now)
		default:
			r.timer.SawNewerEpoch(now)
		}
		r.timedTerm, r.timedState, r.transfers = term, r.state, nil
	}
	if heard {
		r.timer.HeardLeader(now)
	} else if r.granted {
		r.timer.Restart(now)
	}
	r.leaderTerm, r.granted = 0, false
}

func (r *replica) deadline() time.Duration {
	if r.state == raft.StateLeader {
		return r.nextTick
	}
	return r.timer.Deadline()
}

func (r *replica) Wake(now time.Duration) {
	// A message since the last Drain may have moved the deadline.
	r.advance(now)
	switch {
	case now < r.deadline():
	case r.state == raft.StateLeader:
		r.nextTick = now + r.cfg.Election.Heartbeat
		r.node.Tick()
		r.watchSnapshots(now)
		r.maybeLeaveJoint()
	default:
		r.timer.Campaigned(now)
		_ = r.node.Campaign() // it returns no error
	}
}
