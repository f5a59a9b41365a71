package netem

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/replog"
)

// FaultKind is what a fault does.
type FaultKind string

// The kinds, as scenarios spell them.
const (
	Crash     FaultKind = "crash"     // loses memory and unsynced writes
	Pause     FaultKind = "pause"     // freezes the process
	Stall     FaultKind = "stall"     // freezes the disk
	Isolate   FaultKind = "isolate"   // cuts all links to other nodes
	Partition FaultKind = "partition" // cuts the links between groups
	Cut       FaultKind = "cut"       // cuts the links of pairs
	Drop      FaultKind = "drop"      // loses one kind of message
	Set       FaultKind = "set"       // changes settings
	Transfer  FaultKind = "transfer"  // hands leadership over
	Replace   FaultKind = "replace"   // gives a seat to a new, empty node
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

// Fault is one item of a scenario's faults.
type Fault struct {
	Kind FaultKind
	// At counts from the end of the warm-up. For undoes the fault, and Every repeats it. Where At
	// is nil, the first firing comes after one Every.
	At, For, Every *Dist
	// Groups holds the nodes: one group of them, a partition's groups, the pairs to cut, or the
	// senders and the receivers of a drop.
	Groups [][]Pick
	// OneWay cuts only from the first of each pair, or only what an isolated node receives.
	OneWay  bool
	Message replog.Kind
	// Rate, if not nil, is the workload's rate during a Set.
	Rate *float64
}

// Firing is one start or end of a fault.
type Firing struct {
	At time.Duration
	// Fault indexes the faults. A start and its end have the same Episode.
	Fault, Episode int
	Ends           bool
}

// MaxFirings bounds the faults of one trial.
const MaxFirings = 200_000

// ErrTooManyFirings is the refusal past MaxFirings.
var ErrTooManyFirings = errors.New("faults fire more than 200,000 times in one trial; lengthen their `every` or shorten the run")

// Schedule draws the times of all faults between start and end, in order. They depend on the seed
// alone, so every protocol meets the same ones.
func Schedule(faults []Fault, start, end time.Duration, seed uint64) ([]Firing, error) {
	var firings []Firing
	twins := map[string]int{}
	for i, f := range faults {
		// A stream is named by the fault's content and not by its position, so that removing one
		// fault leaves the times of the others as they were.
		name := fmt.Sprintf("%s %v %v %v", f.Kind, f.At, f.For, f.Every)
		twins[name]++
		random := seeds.Stream(seed, "fault", name, twins[name])
		at := start
		if first := cmp.Or(f.At, f.Every); first != nil {
			at += first.Sample(random)
		}
		for ; at < end; at += f.Every.Sample(random) {
			episode := len(firings)
			firings = append(firings, Firing{at, i, episode, false})
			if f.For != nil {
				firings = append(firings, Firing{at + f.For.Sample(random), i, episode, true})
			}
			if len(firings) > MaxFirings {
				return nil, ErrTooManyFirings
			}
			if f.Every == nil {
				break
			}
		}
	}
	slices.SortStableFunc(firings, func(a, b Firing) int { return cmp.Compare(a.At, b.At) })
	return firings, nil
}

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
