// Package netem models a cluster's surroundings: links with delay, jitter, loss and limited rates,
// the prices of disk and CPU, and faults. It is passive and seeded. The simulator and live runs
// ask the same code when a message arrives.
package netem

import (
	"math/rand/v2"
	"time"
)

// Hardware is the conditions of a cluster at one time. A seat is a node's number in the scenario,
// from 1; a node that replaces another takes its seat.
type Hardware struct {
	// Machines is indexed by seat-1, Links by the sender's and then the receiver's.
	Machines []Machine
	Links    [][]Link
	// ToNode and ToClient are the one-way delays of clients, by region and then seat-1.
	ToNode, ToClient [][]Dist
	ClientLoss       float64
	// Datagram makes loss drop a message. Otherwise messages are ordered, and loss delays them.
	Datagram bool
	// MinRTO is the least time that a stream waits before it retransmits for lack of a reply.
	MinRTO time.Duration
}

// Machine is one node's resources.
type Machine struct {
	// Rate is that of the outgoing link, and Queue caps the bytes that wait for it (0: no cap).
	Rate  Rate
	Queue int
	Disk  Disk
	CPU   CPU
}

// Disk is the price of durability.
type Disk struct {
	Sync Dist
	// Jitter is the share by which a constant Sync varies either way. Syncs of one length would lock
	// in step with the network, and open gaps between protocols that no real disk shows.
	Jitter float64
	Rate   Rate
	// Torn is the chance that a crash keeps a part of the unsynced writes instead of none.
	Torn float64
}

// SyncTime draws the length of a sync, without its bytes.
func (d *Disk) SyncTime(random *rand.Rand) time.Duration {
	if jitter := time.Duration(d.Jitter * float64(d.Sync.A)); d.Sync.Shape == Constant && jitter > 0 {
		return Between(d.Sync.A-jitter, d.Sync.A+jitter).Sample(random)
	}
	return d.Sync.Sample(random)
}

// CPU is the price of work, the same for every protocol.
type CPU struct {
	// Message and KiB are paid by sender and receiver, Request for each client attempt, and
	// Command at each node that applies one.
	Message, KiB, Request, Command time.Duration
}

// MessageCost returns the price of sending or receiving a message.
func (c *CPU) MessageCost(bytes int) time.Duration {
	return c.Message + c.KiB*time.Duration(bytes)/1024
}

// Link is one direction between two nodes.
type Link struct {
	Delay Dist
	// Jitter is added uniformly within plus and minus itself.
	Jitter time.Duration
	Loss   Loss
	// Duplicate is the chance that a datagram arrives twice. Reorder is the chance that it is held
	// back by up to ReorderBy.
	Duplicate, Reorder float64
	ReorderBy          time.Duration
}

// Loss is the Gilbert-Elliott model. Before each packet a link in the good state turns bad with
// chance P, and one in the bad state turns good with chance R. Good and Bad are the chances of
// loss in each state. Independent loss is Good alone.
type Loss struct{ P, R, Bad, Good float64 }

// Mean returns the share of packets lost in the long run.
func (l Loss) Mean() float64 {
	if l.P == 0 {
		return l.Good
	}
	return (l.P*l.Bad + l.R*l.Good) / (l.P + l.R)
}

// RoundTrips returns the longest typical round trip between two nodes, and between a client and
// a node.
func (h *Hardware) RoundTrips() (peer, client time.Duration) {
	for a := range h.Machines {
		for b := range a {
			peer = max(peer, h.Links[a][b].Delay.Typical()+h.Links[b][a].Delay.Typical())
		}
		for region := range h.ToNode {
			client = max(client, h.ToNode[region][a].Typical()+h.ToClient[region][a].Typical())
		}
	}
	return peer, client
}
