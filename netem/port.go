package netem

import (
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/replog"
)

const (
	// PacketPayload is what one TCP segment carries over Ethernet.
	PacketPayload = 1448
	// PacketOverhead is the Ethernet, IP and TCP headers around it.
	PacketOverhead = 66
)

// Port is one node's outgoing link, with its connections to the other seats.
type Port struct {
	// Busy is the time for which the link has been booked.
	Busy time.Duration

	hardware *Hardware
	seat     int
	// freeAt is when all that is queued has left. passingFreeAt is the same for the messages that
	// passed the queue, and bulkFreeAt for snapshots.
	freeAt, passingFreeAt, bulkFreeAt time.Duration
	flows                             []flow
}

// Transit is the fate of a message.
type Transit struct {
	// Departs is when it has left the sender. A crash before then loses it.
	Departs time.Duration
	// Arrivals holds Copies times: none if it is lost, two if it is duplicated.
	Arrivals [2]time.Duration
	Copies   int
}

// NewPort returns the idle port of a seat. It follows later changes to hardware.
func NewPort(hardware *Hardware, seat int, seed uint64) *Port {
	p := &Port{hardware: hardware, seat: seat, flows: make([]flow, len(hardware.Machines))}
	for to := range p.flows {
		p.flows[to].random = seeds.Stream(seed, "link", seat, to+1)
	}
	return p
}

// Reset forgets what was queued, as a crash does.
func (p *Port) Reset(now time.Duration) {
	p.Busy -= p.Backlog(now)
	p.freeAt, p.passingFreeAt, p.bulkFreeAt = 0, 0, 0
	for i := range p.flows {
		p.flows[i] = flow{random: p.flows[i].random}
	}
}

// Backlog returns how much of Busy lies after now.
func (p *Port) Backlog(now time.Duration) time.Duration { return max(0, p.freeAt-now) }

// Send puts a message for another seat on the link.
func (p *Port) Send(now time.Duration, to int, kind replog.Kind, bytes int) Transit {
	machine, link, f := &p.hardware.Machines[p.seat-1], &p.hardware.Links[p.seat-1][to-1], &p.flows[to-1]
	packets := max(1, (bytes+PacketPayload-1)/PacketPayload)
	overflow := machine.Queue > 0 && p.Backlog(now) > machine.Rate.Time(machine.Queue)
	if overflow && p.hardware.Datagram {
		return Transit{}
	}
	busy := machine.Rate.Time(bytes + packets*PacketOverhead)
	if kind == replog.Snapshot {
		// A snapshot has a connection of its own, which gets half the link.
		p.Busy += busy
		p.bulkFreeAt = max(now, p.bulkFreeAt) + 2*busy
		own := flow{random: f.random}
		return own.stream(p.bulkFreeAt, link, p.hardware.MinRTO, packets, false)
	}
	f.departs = max(f.departs, p.book(now, busy, f.departs <= max(now, p.passingFreeAt)))
	if p.hardware.Datagram {
		return f.datagram(f.departs, link, packets)
	}
	return f.stream(f.departs, link, p.hardware.MinRTO, packets, overflow)
}

// SendReply puts a reply to a client on the link, and returns when it has left. Replies share
// packets, so they pay no headers.
func (p *Port) SendReply(now time.Duration, bytes int) time.Duration {
	return p.book(now, p.hardware.Machines[p.seat-1].Rate.Time(bytes), true)
}

// book takes link time. Real connections share a link packet by packet, so a message with none of
// its own connection ahead of it passes the others' backlog, at half the rate, if that is sooner.
// It still takes its time from all that is queued later.
func (p *Port) book(now, busy time.Duration, mayPass bool) (departs time.Duration) {
	p.Busy += busy
	start := max(now, p.freeAt)
	if start < p.bulkFreeAt {
		busy += min(busy, (p.bulkFreeAt-start)/2)
	}
	p.freeAt = start + busy
	if passing := max(now, p.passingFreeAt) + 2*busy; mayPass && passing < p.freeAt {
		p.passingFreeAt = passing
		return passing
	}
	return p.freeAt
}

// flow is a connection to one peer.
type flow struct {
	random *rand.Rand
	// departs and arrives are those of the last message.
	departs, arrives time.Duration
	bad              bool
	// gap is the smoothed time between packets, which says how soon a loss is noticed.
	gap, lastSent time.Duration
}

func (f *flow) delay(link *Link) time.Duration {
	delay := link.Delay.Sample(f.random)
	if link.Jitter > 0 {
		delay += time.Duration((2*f.random.Float64() - 1) * float64(link.Jitter))
	}
	return max(0, delay)
}

// loses decides the fate of the next packet.
func (f *flow) loses(loss *Loss) bool {
	if f.bad {
		f.bad = loss.P > 0 && !happens(f.random, loss.R)
	} else {
		f.bad = happens(f.random, loss.P)
	}
	if f.bad {
		return happens(f.random, loss.Bad)
	}
	return happens(f.random, loss.Good)
}

func (f *flow) datagram(departs time.Duration, link *Link, packets int) Transit {
	t := Transit{Departs: departs, Copies: 1}
	for i := 0; i < packets && link.Loss != (Loss{}); i++ {
		if f.loses(&link.Loss) {
			t.Copies = 0
		}
	}
	if t.Copies == 1 && happens(f.random, link.Duplicate) {
		t.Copies = 2
	}
	for i := range t.Copies {
		t.Arrivals[i] = departs + f.delay(link)
		if happens(f.random, link.Reorder) {
			t.Arrivals[i] += Between(0, link.ReorderBy).Sample(f.random)
		}
	}
	return t
}
