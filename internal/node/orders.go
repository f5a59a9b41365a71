package node

import (
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// orders are an operator's wishes. Every node is told, and whichever leads carries them out.
type orders struct {
	heir replog.ID
	// old is to be replaced by learner. The learner has caught up if it reaches mark, the commit
	// index at markedAt, within an election timeout.
	old, learner replog.ID
	mark         uint64
	markedAt     time.Duration
	// asked have been offered the lead, so that old need not remove itself.
	asked replog.Set
	// Each step is tried again once a heartbeat.
	nextStep time.Duration
}

// Transfer hands leadership to another node, if this one leads.
func (n *Node) Transfer(to replog.ID) {
	if n.status.Role == replog.Leader {
		n.orders.heir = to
	}
}

// Replace has this node give the vote of old to learner whenever it leads, until that is done.
func (n *Node) Replace(old, learner replog.ID) {
	n.orders = orders{old: old, learner: learner}
}

// followOrders reports whether it called the replica.
func (n *Node) followOrders(now time.Duration) bool {
	o := &n.orders
	if o.heir != replog.None {
		n.replica.(replog.Transferer).Transfer(now, o.heir)
		o.heir = replog.None
		return true
	}
	voters := n.status.Voters
	if !voters.Has(o.old) || voters.Has(o.learner) || now < o.nextStep {
		return false
	}
	timing, replacer := n.cfg.Replica.Election, n.replica.(replog.Replacer)
	o.nextStep = now + timing.Heartbeat
	matched := replacer.Teach(now, o.learner)
	switch {
	case matched < o.mark || matched == 0 && n.status.Commit > 0:
	case now-o.markedAt > timing.Timeout && matched < n.status.Commit:
		o.mark, o.markedAt = n.status.Commit, now
	default:
		o.nextStep = now + 2*timing.Timeout
		n.promote(now, replacer)
	}
	return true
}

// promote swaps the members. A leader that is to go hands over first, so that its leaving costs
// no election timeout; its heir then does the swap.
func (n *Node) promote(now time.Duration, replacer replog.Replacer) {
	o := &n.orders
	transferer, canTransfer := n.replica.(replog.Transferer)
	if canTransfer && o.old == n.cfg.Replica.ID {
		for heir := range (n.status.Voters.Without(o.old) &^ o.asked).All() {
			o.asked = o.asked.With(heir)
			transferer.Transfer(now, heir)
			return
		}
	}
	replacer.Swap(now, o.old, o.learner)
}
