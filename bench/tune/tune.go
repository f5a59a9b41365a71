// Package tune searches a scenario's settings for the best that meets its limits.
//
// Every protocol gets the same budget, the same first settings and the same trial seeds, and tries
// the others' best settings. A search flatters its winner, so the winner runs again on fresh seeds,
// and only those figures count.
package tune

import (
	"context"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

// Options say where trials run, and who is told of progress.
type Options struct {
	bench.Options
	// Progress, if not nil, is told how many more settings have been tried.
	Progress func(settings int)
}

// Outcome is the searches, with the confirmation of their winners as trials.
type Outcome struct {
	Results *results.Set
	// Best has a scenario file for each point of the sweep, with the protocols that have a
	// recommended setting. It is empty where none has.
	Best []string
}

// Met reports whether every search ended with a recommendation.
func (o *Outcome) Met() bool {
	return !slices.ContainsFunc(o.Results.Searches, func(s results.Search) bool { return !s.Recommended })
}

// Run makes one search for each protocol at each point of the sweep.
func Run(ctx context.Context, s *scenario.Scenario, options Options) (*Outcome, error) {
	tuning, err := s.Tuning()
	if err != nil {
		return nil, err
	}
	// The scenario as it stands is the default that winners are compared with, so it must be valid.
	if _, err := bench.NewPlan(options.Options, s); err != nil {
		return nil, err
	}
	for _, c := range s.Contestants {
		if slices.ContainsFunc(s.Contestants, func(other scenario.Contestant) bool { return other.Label == c.Label+tunedSuffix }) {
			return nil, &scenario.Error{Place: scenario.Place{File: s.Source}, Key: "protocols", Problem: "the label " + c.Label + tunedSuffix + " is needed for the search's winner; choose another"}
		}
	}
	record := newRecord(s, tuning, options.Options)
	outcome := &Outcome{Results: &results.Set{Format: results.Format, Versions: bench.Versions(), Scenarios: []*results.Scenario{record}}}
	for point := range s.Points() {
		searches, err := findWinners(ctx, s, tuning, point, options)
		if err != nil {
			return nil, err
		}
		var winners []scenario.Entrant
		for i, se := range searches {
			found, winner, err := se.confirm(ctx, record, 2*i)
			if err != nil {
				return nil, err
			}
			if outcome.Results.Searches = append(outcome.Results.Searches, found); found.Recommended {
				winners = append(winners, winner)
			}
		}
		best, err := bestFile(s, record.Focus, point, winners)
		if err != nil {
			return nil, err
		}
		outcome.Best = append(outcome.Best, best)
	}
	record.Planned = len(record.Trials)
	record.Sort()
	return outcome, nil
}

// findWinners searches for each protocol. The last of each budget goes to the others' best settings,
// so that one search's luck does not pass for a better protocol.
func findWinners(ctx context.Context, s *scenario.Scenario, tuning *scenario.Tuning, point int, options Options) (searches []*search, err error) {
	var bests []map[string]float64
	for _, c := range s.Contestants {
		own := *tuning
		own.Dimensions, own.Budget = s.DimensionsFor(c, tuning), max(1, tuning.Budget-(len(s.Contestants)-1))
		se := &search{Tuning: &own, options: options, scenario: s, point: point, contestant: c, seen: map[string]*candidate{}}
		if err := se.explore(ctx); err != nil {
			return nil, err
		}
		searches, bests = append(searches, se), append(bests, se.byKey(se.best().places))
	}
	for _, se := range searches {
		var borrowed [][]float64
		for _, best := range bests {
			borrowed = append(borrowed, se.adopt(se.best().places, best))
		}
		se.Budget = tuning.Budget
		if _, err := se.evaluate(ctx, borrowed); err != nil {
			return nil, err
		}
		if err := se.chooseWinner(ctx); err != nil {
			return nil, err
		}
	}
	for _, se := range searches {
		for _, rival := range searches {
			if err := se.challenge(ctx, rival); err != nil {
				return nil, err
			}
		}
	}
	return searches, nil
}

// bestFile returns a scenario with the winners, which reports on what was searched for.
func bestFile(s *scenario.Scenario, focus []string, point int, winners []scenario.Entrant) (string, error) {
	if winners == nil {
		return "", nil
	}
	fixed, err := s.Fix(point, winners...)
	if err == nil && len(s.Focus) == 0 && focus[0] != scenario.Recovered {
		fixed, err = fixed.With("focus=[" + strings.Join(focus, ", ") + "]")
	}
	if err != nil {
		return "", err
	}
	return fixed.YAML(), nil
}

const tunedSuffix = "-tuned"

// newRecord has two protocols for each contestant: as it stands, and tuned.
func newRecord(s *scenario.Scenario, tuning *scenario.Tuning, options bench.Options) *results.Scenario {
	record := options.NewRecord(s)
	record.Tuned, record.Fingerprint, record.Focus = true, s.Fingerprint(), tuning.Columns()
	for i, c := range s.Contestants {
		record.Protocols = append(record.Protocols, results.Protocol{Label: c.Label, Name: c.Protocol.Name}, results.Protocol{Label: c.Label + tunedSuffix, Name: c.Protocol.Name})
		record.Pairs = append(record.Pairs, [2]int{2*i + 1, 2 * i})
	}
	for i := range s.Contestants[1:] {
		record.Pairs = append(record.Pairs, [2]int{1, 2*i + 3})
	}
	return record
}
