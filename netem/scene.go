package netem

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/quorumlab/quorumlab/replog"
)

// Pick is a seat, or one of the constants, which is resolved each time a fault fires.
type Pick int

// The picks that are not seats.
const (
	PickLeader Pick = -1 - iota
	PickFollower
	PickRandom
	PickAll
	// PickWriter is a node in mid-sync, or else a random one.
	PickWriter
)

// Scene is what picks are resolved against. Its sets hold seats.
type Scene struct {
	Seats, Up, Writing replog.Set
	Leader             replog.ID
}

// Resolve returns the seats of each group. Random picks avoid the seats already taken.
func (s Scene) Resolve(groups [][]Pick, random *rand.Rand) []replog.Set {
	seats := make([]replog.Set, len(groups))
	var taken replog.Set
	for _, chancy := range []bool{false, true} {
		for i, group := range groups {
			for _, pick := range group {
				if chancy == (pick == PickFollower || pick == PickRandom || pick == PickWriter) {
					seats[i] |= s.resolve(pick, taken, random)
					if pick != PickAll {
						taken |= seats[i]
					}
				}
			}
		}
	}
	return seats
}

func (s Scene) resolve(pick Pick, taken replog.Set, random *rand.Rand) replog.Set {
	among := s.Seats
	switch pick {
	case PickLeader:
		return replog.SetOf(s.Leader)
	case PickAll:
		return s.Seats
	case PickFollower:
		among = among.Without(s.Leader)
	case PickWriter:
		among = cmp.Or(s.Writing, among)
	case PickRandom:
	default:
		return replog.SetOf(replog.ID(pick))
	}
	choices := slices.Collect(cmp.Or(among&s.Up&^taken, among&^taken, among).All())
	// One draw of one size, whatever the choices, keeps paired trials in step.
	draw := random.Float64()
	if len(choices) == 0 {
		return 0
	}
	return replog.SetOf(choices[int(draw*float64(len(choices)))])
}
