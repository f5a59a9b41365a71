package trial

import (
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/workload"
)

// leaders follows who leads, why that changed, and how long it took.
type leaders struct {
	window workload.Window
	// grace is how long after a cut has healed an election may still be its consequence.
	grace  time.Duration
	elects bool

	// current is the leader of the highest epoch so far, whether or not it still leads.
	current replog.ID
	epoch   uint64
	// Once current has lost its role, hadCause says whether a fault or an operator was behind it.
	deposed, hadCause bool
	// leaving is being replaced.
	leaving replog.ID
	nodes   []nodeView
	log     []statusChange
	winners map[uint64]replog.ID

	elections, changes, falseElections, crashes int
	loss                                        leaderLoss
}

type nodeView struct {
	status       replog.Status
	cutOff       bool
	excusedUntil time.Duration
}

type statusChange struct {
	at    time.Duration
	node  replog.ID
	role  replog.Role
	stage replog.Stage
	// elected marks a new leader.
	elected bool
}

// leaderLoss is the first fault that took the leader away.
type leaderLoss struct {
	happened, undone, resolved bool
	episode                    int
	epoch                      uint64
	at, undoneAt, resolvedAt   time.Duration
}

// observe returns an error for an epoch with two elections, whose leaders could write different logs.
func (l *leaders) observe(now time.Duration, id replog.ID, e node.Event) error {
	s := e.Status
	if e.Kind == node.HeardLeader {
		if loss := &l.loss; loss.happened && !loss.resolved && s.Epoch > loss.epoch {
			loss.resolved, loss.resolvedAt = true, now
		}
		return nil
	}
	old := l.nodes[id-1].status
	l.nodes[id-1].status = s
	if !l.elects {
		return nil
	}
	if s.Role == replog.Leader && (old.Role != replog.Leader || old.Epoch != s.Epoch) {
		if winner, won := l.winners[s.Epoch]; won {
			return fmt.Errorf("epoch %d was won twice, by node %d and then by node %d", s.Epoch, winner, id)
		}
		l.winners[s.Epoch] = id
	}
	elected := s.Role == replog.Leader && s.Epoch > l.epoch
	l.log = append(l.log, statusChange{now, id, s.Role, s.Stage, elected})
	if view := l.nodes[l.current-1]; !l.deposed && l.epoch > 0 && (elected || id == l.current && s.Role != replog.Leader) {
		if l.outlasted() && now > l.loss.undoneAt+l.grace {
			l.loss = leaderLoss{} // this election has another cause
		}
		l.deposed, l.hadCause = true, view.cutOff || now < view.excusedUntil || l.current == l.leaving
	}
	if !elected {
		return nil
	}
	if l.epoch > 0 && l.window.Has(now) {
		l.changes++
		if !l.hadCause {
			l.falseElections++
		}
	}
	l.elections++
	l.current, l.epoch, l.deposed = id, s.Epoch, false
	return nil
}

func (l *leaders) crashed(id replog.ID) {
	l.crashes++
	l.nodes[id-1].status.Role = replog.Follower
	if id == l.current {
		l.deposed, l.hadCause = true, true
	}
}

func (l *leaders) excuse(now time.Duration, id replog.ID) { l.nodes[id-1].excusedUntil = now + l.grace }

func (l *leaders) setCutOff(now time.Duration, nodes replog.Set) {
	for i := range l.nodes {
		id := replog.ID(i + 1)
		if l.nodes[i].cutOff {
			l.excuse(now, id)
		}
		l.nodes[i].cutOff = nodes.Has(id)
	}
}

// hit notes a crash, pause or isolation. One that the leader outlasted makes way for the next.
func (l *leaders) hit(now time.Duration, nodes replog.Set, episode int) {
	if nodes.Has(l.current) && l.elects && len(l.nodes) > 1 && (!l.loss.happened || l.outlasted()) {
		l.loss = leaderLoss{happened: true, episode: episode, epoch: l.epoch, at: now}
	}
}

func (l *leaders) relieved(now time.Duration, episode int) {
	if l.loss.episode == episode {
		l.loss.undone, l.loss.undoneAt = true, now
	}
}

func (l *leaders) outlasted() bool {
	return l.loss.undone && !l.loss.resolved && l.epoch == l.loss.epoch && !l.deposed
}

// Phases are the columns that split a failover, in order. They add up to the downtime.
var Phases = [...]string{"detection_ms", "voting_ms", "log_recovery_ms", "first_commit_ms", "redirect_ms"}

// phases splits an outage at the first campaign, and at the stages of the last leader elected in it.
func (l *leaders) phases(outage workload.Window) (lengths [len(Phases)]time.Duration) {
	const campaigned, elected, recovered, settled = 0, 1, 2, 3
	ends := [len(Phases)]time.Duration{outage.End, outage.End, outage.End, outage.End, outage.End}
	var leader replog.ID
	for _, c := range l.log {
		if c.at > outage.End {
			break
		}
		if c.at >= outage.Start && (c.role == replog.Candidate || c.elected) {
			ends[campaigned] = min(ends[campaigned], c.at)
		}
		// A leader from before the outage counts only if it is the answer to the leader's loss.
		if c.elected && (c.at >= outage.Start || l.loss.happened && c.at > l.loss.at && l.loss.at > outage.Start-l.grace) {
			leader, ends[elected], ends[recovered], ends[settled] = c.node, c.at, outage.End, outage.End
		}
		if c.node == leader && c.role == replog.Leader && c.stage != replog.Recovering {
			ends[recovered] = min(ends[recovered], c.at)
			if c.stage == replog.Settled {
				ends[settled] = min(ends[settled], c.at)
			}
		}
	}
	ends[campaigned] = min(ends[campaigned], ends[elected])
	from := outage.Start
	for i, end := range ends {
		lengths[i] = max(0, end-from)
		from += lengths[i]
	}
	return lengths
}
