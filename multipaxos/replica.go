// Package multipaxos is Multi-Paxos behind the replog interface.
//
// One phase 1 covers every open slot, and any node can lead however far behind it is: it fetches
// what it lacks from those that promised. Slots are accepted and chosen out of order, and applied
// in order. A leader sends accepts while its own write is under way, and counts its own vote
// once that write is durable.
//
// A change of members is a value in the log and governs all later slots. A leader proposes
// nothing past it until it is chosen, and then repeats phase 1 with the new members.
package multipaxos

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/multipaxos/internal/paxos"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/election"
)

const commitNoticeKey = "commit_notice"

// Protocol returns Multi-Paxos as a contestant.
func Protocol() replog.Protocol {
	return replog.Protocol{
		Name: "multipaxos",
		Keys: []replog.Key{{
			Name: commitNoticeKey, Default: "eager", Choices: []string{"eager", "piggyback"},
			Doc: "Whether followers hear of a commit at once, as in etcd/raft, or with the next accept or heartbeat.",
		}},
		Open:     open,
		Describe: paxos.Describe,
	}
}

type state uint8

const (
	following  state = iota
	probing          // asking whether a campaign could win
	preparing        // in phase 1, without a quorum yet
	recovering       // leading, but still collecting votes and chosen values
	proposing        // leading, in phase 2
)

type replica struct {
	paxos.Acceptor
	cfg   replog.Config
	eager bool
	timer election.Timer
	state state
	// rival is the highest ballot that refused this node, which its next one must beat.
	rival paxos.Ballot

	follower follower
	acks     ring.Queue[pendingAck]
	campaign campaign
	leader   leader
}

func open(cfg replog.Config, records [][]byte) (replog.Replica, error) {
	if err := cfg.Election.Validate(); err != nil {
		return nil, err
	}
	r := &replica{cfg: cfg, eager: cfg.Options[commitNoticeKey] != "piggyback", timer: election.NewTimer(cfg.Election, cfg.Seed)}
	if err := r.Recover(cfg.Founders, records); err != nil {
		return nil, err
	}
	if !cfg.CampaignFirst {
		r.timer.Redraw(cfg.Now)
	}
	return r, nil
}

func (r *replica) leads() bool { return r.state >= recovering }

func (r *replica) Step(now time.Duration, from replog.ID, msg []byte) error {
	f, err := paxos.ParseMessage(msg)
	if err != nil {
		return err
	}
	switch f.Type() {
	case paxos.TypeAccept, paxos.TypeCommit, paxos.TypeHeartbeat, paxos.TypeTakeover:
		if r.follow(now, from, f.Ballot()) {
			r.stepFollower(now, from, f)
		}
	case paxos.TypeAccepted, paxos.TypeHeartbeatReply:
		if r.leads() && f.Ballot() == r.Promised {
			r.stepLeader(now, from, f)
		}
	case paxos.TypeSnapshot:
		if r.isOwn(f.Ballot()) {
			r.stepCampaign(now, from, f)
		} else if r.follow(now, from, f.Ballot()) {
			r.stepFollower(now, from, f)
		}
	case paxos.TypeProbe:
		r.onProbe(now, from, f.Ballot())
	case paxos.TypePrepare:
		r.onPrepare(now, from, f.Prepare())
	case paxos.TypeFetch:
		r.onFetch(from, f.Fetch())
	default:
		r.stepCampaign(now, from, f)
	}
	return nil
}

func (r *replica) isOwn(ballot paxos.Ballot) bool {
	return ballot == paxos.NewBallot(ballot.Round(), r.cfg.ID)
}

func (r *replica) Wake(now time.Duration) {
	switch {
	case now < r.deadline():
	case r.leads():
		r.tick(now)
	default:
		r.stand(now)
	}
}

func (r *replica) deadline() time.Duration {
	if r.leads() {
		return r.leader.nextTick
	}
	return r.timer.Deadline()
}

func (r *replica) Synced(now time.Duration, seq uint64) {
	r.Acceptor.Synced(seq)
	if r.state == preparing {
		r.advanceCampaign(now)
	}
}

func (r *replica) Drain(now time.Duration) *replog.Output {
	if r.leads() {
		r.lead(now)
	} else if r.acks.Len() > 0 {
		r.sendAcks()
	}
	r.Deliver()
	return r.Out.Flip(r.deadline())
}

func (r *replica) Status() replog.Status {
	s := replog.Status{Leader: r.follower.leader, Epoch: uint64(r.Promised), Commit: r.Chosen, Voters: r.AppliedMembers.Voters}
	switch r.state {
	case following:
	case probing, preparing:
		s.Role = replog.Candidate
	case recovering, proposing:
		s.Role, s.Leader, s.Pinned = replog.Leader, r.cfg.ID, r.pinned()
		if r.state == recovering {
			s.Stage = replog.Recovering
		} else if r.Applied < r.leader.inherited {
			s.Stage = replog.Committing
		}
	}
	return s
}
