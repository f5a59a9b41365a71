package netem

import "github.com/quorumlab/quorumlab/replog"

// Barriers says which messages the faults in force lose. It has the blocked kinds for each pair
// of nodes, sender first, by ID-1. They act when a message is sent: one on the wire still arrives.
type Barriers [][]KindSet

// KindSet is a set of message kinds.
type KindSet uint16

const allKinds = KindSet(1<<replog.KindCount - 1)

// NewBarriers returns barriers that block nothing.
func NewBarriers(nodes int) Barriers {
	b := make(Barriers, nodes)
	for i := range b {
		b[i] = make([]KindSet, nodes)
	}
	return b
}

// Blocks reports whether a message between two nodes is lost.
func (b Barriers) Blocks(from, to replog.ID, kind replog.Kind) bool {
	return b[from-1][to-1]>>kind&1 != 0
}

// Add raises the barriers of a fault, whose groups have been resolved to nodes.
func (b Barriers) Add(f Fault, groups []replog.Set) {
	everyone := replog.FirstN(len(b))
	switch f.Kind {
	case Isolate:
		for node := range groups[0].All() {
			b.cut(everyone, replog.SetOf(node), f.OneWay)
		}
	case Partition:
		// Nodes that no group names form one more.
		for _, group := range groups {
			b.cut(group, everyone&^group, false)
		}
	case Cut:
		for i := 0; i+1 < len(groups); i += 2 {
			b.cut(groups[i], groups[i+1], f.OneWay)
		}
	case Drop:
		b.block(groups[0], groups[1], 1<<f.Message)
	default:
	}
}

func (b Barriers) cut(from, to replog.Set, oneWay bool) {
	b.block(from, to, allKinds)
	if !oneWay {
		b.block(to, from, allKinds)
	}
}

func (b Barriers) block(senders, receivers replog.Set, kinds KindSet) {
	for from := range senders.All() {
		for to := range receivers.Without(from).All() {
			b[from-1][to-1] |= kinds
		}
	}
}

// Reach returns the nodes that node can exchange heartbeats with, itself included.
func (b Barriers) Reach(node replog.ID) replog.Set {
	var reach replog.Set
	for other := range replog.FirstN(len(b)).All() {
		if !b.Blocks(node, other, replog.Heartbeat) && !b.Blocks(other, node, replog.Heartbeat) {
			reach = reach.With(other)
		}
	}
	return reach
}
