package netem

import (
	"cmp"
	"errors"
	"fmt"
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

// Instant reports whether a fault is an act, which leaves nothing in force.
func (k FaultKind) Instant() bool { return k == Transfer || k == Replace }

// The limits of one trial. Each firing costs a pass over the faults in force.
const maxFirings, maxInForce = 200_000, 1000

var (
	errTooManyFirings = errors.New("faults fire more than 200,000 times in one trial; lengthen their `every` or shorten the run")
	errTooManyInForce = errors.New("more than 1,000 faults would be in force at once; give a repeated fault a `for` that is shorter than its `every`")
)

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
			if len(firings) > maxFirings {
				return nil, errTooManyFirings
			}
			if f.Every == nil {
				break
			}
		}
	}
	slices.SortStableFunc(firings, func(a, b Firing) int { return cmp.Compare(a.At, b.At) })
	inForce := 0
	for _, f := range firings {
		if f.Ends {
			inForce--
		} else if !faults[f.Fault].Kind.Instant() {
			inForce++
		}
		if inForce > maxInForce {
			return nil, errTooManyInForce
		}
	}
	return firings, nil
}
