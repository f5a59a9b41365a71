package results

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Input is a Set with the name that the user gave it.
type Input struct {
	Name string
	*Set
}

// ErrIncomplete marks a merge that lacks shards or trials. The merged Set comes with it.
var ErrIncomplete = errors.New("the shards are incomplete")

// Merge joins results. Trials of the same scenario become one table, so that all shards of a run
// give exactly the unsharded result. Different scenarios stand side by side.
func Merge(inputs []Input) (*Set, error) {
	merged := &Set{Format: Format, Versions: inputs[0].Versions}
	missing, err := checkShards(inputs)
	if err != nil {
		return nil, err
	}
	for _, in := range inputs {
		merged.Searches = append(merged.Searches, in.Searches...)
		for _, s := range in.Scenarios {
			merged.add(s, in.Shard != nil)
		}
	}
	for _, s := range merged.Scenarios {
		s.Sort()
	}
	if missing != nil {
		return merged, fmt.Errorf("%w: %s", ErrIncomplete, strings.Join(missing, "; "))
	}
	return merged, nil
}

func (set *Set) add(s *Scenario, sharded bool) {
	for _, known := range set.Scenarios {
		if sharded && known.SameAs(s) {
			known.Trials, known.Planned = append(known.Trials, s.Trials...), known.Planned+s.Planned
			return
		}
	}
	// Two runs of one scenario stay apart: their seeds are the same, so they are no further trials.
	own := *s
	own.Trials = slices.Clone(s.Trials)
	for n := 2; slices.ContainsFunc(set.Scenarios, func(known *Scenario) bool { return known.Name == own.Name && known.Mode == own.Mode }); n++ {
		own.Name = fmt.Sprintf("%s (%d)", s.Name, n)
	}
	set.Scenarios = append(set.Scenarios, &own)
}

// SameAs reports whether both are runs of the same settings and data, in the same world.
func (s *Scenario) SameAs(other *Scenario) bool {
	return s.Name == other.Name && s.Mode == other.Mode && s.Fingerprint == other.Fingerprint
}

// Mismatch says why two sets cannot be parts of one run, or returns "".
func (set *Set) Mismatch(other *Set) string {
	switch {
	case !slices.EqualFunc(set.Scenarios, other.Scenarios, (*Scenario).SameAs):
		return "another scenario, or other settings"
	case !maps.Equal(set.Versions, other.Versions):
		return "another version of quorumlab"
	}
	return ""
}

func checkShards(inputs []Input) (missing []string, err error) {
	shards := slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return in.Shard == nil })
	if len(shards) == 0 {
		return nil, nil
	}
	first, seen := shards[0], map[int]string{}
	for _, in := range shards {
		why := in.Mismatch(first.Set)
		if in.Shard.Count != first.Shard.Count {
			why = "another number of shards"
		}
		if why != "" {
			return nil, fmt.Errorf("shard %v in %s does not match shard %v in %s: it ran %s; run it again with the same command", in.Shard, in.Name, first.Shard, first.Name, why)
		}
		if twin, twice := seen[in.Shard.Index]; twice {
			return nil, fmt.Errorf("shard %v is given twice, as %s and %s; leave one out", in.Shard, twin, in.Name)
		}
		seen[in.Shard.Index] = in.Name
		if in.Unfinished() > 0 {
			missing = append(missing, fmt.Sprintf("shard %v in %s lacks %d trials, which --resume runs", in.Shard, in.Name, in.Unfinished()))
		}
	}
	const mostNamed = 50
	for index := 1; index <= first.Shard.Count && len(missing) < mostNamed; index++ {
		if _, ok := seen[index]; !ok {
			missing = append(missing, fmt.Sprintf("shard %v is missing", Shard{index, first.Shard.Count}))
		}
	}
	return missing, nil
}
