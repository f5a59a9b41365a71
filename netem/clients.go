package netem

import (
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/internal/seeds"
)

// ClientLinks is the network between clients and nodes. Faults between nodes leave it alone.
type ClientLinks struct {
	hardware *Hardware
	// One stream for each direction, so that requests meet the same delays under every protocol.
	up, down *rand.Rand
}

// NewClientLinks returns links that follow later changes to hardware.
func NewClientLinks(hardware *Hardware, seed uint64) ClientLinks {
	return ClientLinks{hardware, seeds.Stream(seed, "requests"), seeds.Stream(seed, "replies")}
}

// ToNode returns the fate of a request.
func (l *ClientLinks) ToNode(region, seat int) (delay time.Duration, arrives bool) {
	return l.hardware.ToNode[region][seat-1].Sample(l.up), !happens(l.up, l.hardware.ClientLoss)
}

// ToClient returns the fate of a reply.
func (l *ClientLinks) ToClient(region, seat int) (delay time.Duration, arrives bool) {
	return l.hardware.ToClient[region][seat-1].Sample(l.down), !happens(l.down, l.hardware.ClientLoss)
}

func happens(random *rand.Rand, chance float64) bool { return chance > 0 && random.Float64() < chance }
