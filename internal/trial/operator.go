package trial

import (
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

func (d *Director) transfer(now time.Duration, heirs replog.Set) {
	leader := d.Monitor.leaders.current
	for heir := range heirs.Without(leader).All() {
		if d.members[leader-1].up() {
			d.Monitor.leaders.excuse(now, leader)
			d.cluster.Transfer(now, leader, heir)
		}
	}
}

// startReplacement starts the next new node, unless one is still joining.
func (d *Director) startReplacement(now time.Duration) {
	if d.joiner != replog.None || len(d.replacing) == 0 {
		return
	}
	running := d.everStarted()
	d.joiner = replog.ID(running.Len() + 1)
	d.members[d.joiner-1].seat = d.replacing[0]
	d.Monitor.replacementBegan(now)
	d.Monitor.leaders.leaving = d.leaver()
	d.start(now, d.joiner)
	for id := range running.All() {
		d.orderReplacement(now, id)
	}
}

func (d *Director) leaver() replog.ID { return d.seated[d.replacing[0]-1] }

func (d *Director) orderReplacement(now time.Duration, at replog.ID) {
	if d.joiner != replog.None && d.members[at-1].up() {
		d.cluster.Replace(now, at, d.leaver(), d.joiner)
	}
}

// replaced reports whether a quorum of the new members knows of the change for good. Only then
// can they elect a leader without the old member.
func (d *Director) replaced() bool {
	if d.joiner == replog.None {
		return false
	}
	voters := replog.SetOf(d.seated...).Without(d.leaver()).With(d.joiner)
	var aware replog.Set
	for id := range voters.All() {
		if d.Monitor.leaders.nodes[id-1].status.Voters == voters {
			aware = aware.With(id)
		}
	}
	return aware.IsQuorumOf(voters)
}

func (d *Director) finishReplacement(now time.Duration) {
	old := d.leaver()
	if d.members[old-1].up() {
		d.cluster.Crash(now, old)
	}
	d.members[old-1].retired = true
	d.seated[d.replacing[0]-1] = d.joiner
	d.joiner, d.replacing = replog.None, d.replacing[1:]
	d.Pool.SetNodes(d.seated)
	d.Monitor.replacementEnded(now)
	d.condition(now)
	d.startReplacement(now)
}
