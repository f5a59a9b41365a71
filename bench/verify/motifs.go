package verify

import (
	"fmt"
	"strings"
	"time"
)

// A motif adds one fault at a time, or a few that are dangerous together and would rarely meet by
// chance. All are over within six timeouts.
type motif func(at time.Duration)

func (d *drawer) motifs() []motif {
	// A leader's loss is listed twice, as most protocol faults need one.
	motifs := []motif{d.crash, d.crashLeader, d.isolateLeader, d.isolateLeader, d.pause, d.partition, d.cut, d.drop, d.stall, d.powerCut, d.orphanEntries, d.amnesia}
	if d.can.Transfer {
		motifs = append(motifs, func(at time.Duration) { d.fault(at, 0, "transfer: follower") })
	}
	if d.replaces {
		motifs = append(motifs, d.replaceMember, d.replaceMember)
	}
	return motifs
}

// length is often a blink, as a quick restart meets the messages from before it.
func (d *drawer) length() time.Duration {
	return d.between(timeout/40, pick(d, timeout/4, 2*timeout, 4*timeout))
}

func (d *drawer) anyone() string { return pick(d, "leader", "follower", "random") }

func (d *drawer) crash(at time.Duration) {
	d.fault(at, d.length(), "crash: %s", pick(d, "writer", "writer", "random", "[writer, random]"))
}

func (d *drawer) crashLeader(at time.Duration) { d.fault(at, d.length(), "crash: leader") }

func (d *drawer) isolateLeader(at time.Duration) {
	d.fault(at, d.between(timeout, 5*timeout), "isolate: leader, oneway: %t", d.IntN(4) == 0)
}

func (d *drawer) pause(at time.Duration) { d.fault(at, d.length(), "pause: %s", d.anyone()) }

func (d *drawer) stall(at time.Duration) { d.fault(at, d.length(), "stall: %s", d.anyone()) }

func (d *drawer) partition(at time.Duration) {
	d.fault(at, d.length(), "partition: [[%s%s]]", d.anyone(), strings.Repeat(", random", d.IntN(d.nodes/2+1)))
}

func (d *drawer) cut(at time.Duration) {
	pairs := make([]string, 1+d.IntN(d.nodes))
	for i := range pairs {
		pairs[i] = fmt.Sprintf("[%s, random]", d.anyone())
	}
	d.fault(at, d.length(), "cut: [%s], oneway: %t", strings.Join(pairs, ", "), d.IntN(2) == 0)
}

func (d *drawer) drop(at time.Duration) {
	d.fault(at, d.length(), "drop: %s, to: %s",
		pick(d, "append", "ack", "commit", "vote", "heartbeat", "snapshot", "fetch"), pick(d, "all", "random", "[random, random]"))
}

// powerCut crashes every node while none has synced for a while.
func (d *drawer) powerCut(at time.Duration) {
	unsynced := d.between(timeout/20, timeout/2)
	d.fault(at, unsynced+timeout/100, "stall: %s", pick(d, "all", "leader", "follower"))
	d.fault(at+unsynced, d.length(), "crash: all")
}

// orphanEntries leaves entries on some nodes that nobody knows to be committed.
func (d *drawer) orphanEntries(at time.Duration) {
	blind := d.between(timeout/4, timeout)
	d.fault(at, blind, "drop: %s", pick(d, "ack", "commit"))
	d.fault(at, blind, "drop: append, to: [%s]", pick(d, "follower", "follower, follower"))
	d.fault(at+blind, d.length(), "%s: leader", pick(d, "crash", "isolate", "pause"))
}

// amnesia has a node campaign on a stalled disk, and crash before it leaves any other trace.
func (d *drawer) amnesia(at time.Duration) {
	seat, campaign := 1+d.IntN(d.nodes), d.between(timeout/4, timeout/2)
	if d.can.Transfer {
		d.fault(at, 0, "transfer: %d", seat)
	} else {
		d.crashLeader(at)
		campaign += 2 * timeout
	}
	d.fault(at, campaign+timeout/100, "stall: %d", seat)
	d.fault(at, campaign, "drop: append")
	d.fault(at+campaign, d.between(timeout/40, timeout/4), "crash: all")
}

// replaceMember often adds a second fault while the change is under way.
func (d *drawer) replaceMember(at time.Duration) {
	d.fault(at, 0, "replace: %s", d.anyone())
	if soon := at + d.between(0, timeout); d.IntN(2) == 0 {
		pick(d, d.crashLeader, d.isolateLeader, d.orphanEntries)(soon)
	}
}
