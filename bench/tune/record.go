package tune

import (
	"cmp"
	"math"
	"slices"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

func figure(v float64) *float64 {
	if math.IsNaN(v) {
		return nil
	}
	return &v
}

func (s *search) figures(name string, c *candidate) results.Confirmation {
	confirmation := results.Confirmation{Setting: name, Feasible: c.feasible, Trials: len(c.trials)}
	for i := range c.trials {
		if judge(s.Tuning, c.trials[i:i+1]).feasible {
			confirmation.Within++
		}
	}
	for _, q := range s.Quantities() {
		confirmation.Figures = append(confirmation.Figures, figure(measure(q, c.trials)))
	}
	return confirmation
}

func (s *search) describe(record *results.Scenario) results.Search {
	// Without a limit, the trade-off is drawn against the tail of latency.
	limited := scenario.Quantity{Text: "p99_ms", Column: "p99_ms", Quantile: 0.5}
	var bound *float64
	if len(s.Limits) > 0 {
		limited, bound = s.Limits[0].Quantity, &s.Limits[0].Bound
	}
	found := results.Search{
		Protocol: s.contestant.Label, Point: s.point, Where: record.Describe(s.point),
		Objective: s.Objective.Text, Maximize: s.Maximize, Limited: limited.Text, Bound: bound,
	}
	if s.invalid != nil {
		found.Invalid = s.invalid.Error()
	}
	for _, limit := range s.Limits {
		found.Limits = append(found.Limits, limit.Typed)
	}
	for i, share := range s.importance() {
		found.Keys = append(found.Keys, results.SearchKey{Key: s.Dimensions[i].Key, Importance: share})
	}
	for _, c := range s.tried {
		found.Steps = append(found.Steps, results.Step{
			Values: c.values, Places: c.places, Objective: figure(c.objective), Limited: figure(measure(limited, c.trials)),
			Feasible: c.feasible, Trials: len(c.trials),
		})
	}
	return found
}

// importance splits the variance of the settings' ranks among the keys: for each, the part that
// its quarter of the places tried explains, beyond what chance would. Quarters of the range
// would miss what happens where a search has crowded in.
func (s *search) importance() []float64 {
	const bins = 4
	ranked := slices.SortedStableFunc(slices.Values(s.tried), func(a, b *candidate) int { return cmp.Compare(a.loss(s.Maximize), b.loss(s.Maximize)) })
	n := float64(len(ranked))
	shares, total := make([]float64, len(s.Dimensions)), 0.0
	for key := range shares {
		var sums, counts [bins]float64
		var places []float64
		for _, c := range ranked {
			places = append(places, c.places[key])
		}
		sorted := slices.Sorted(slices.Values(places))
		for rank, place := range places {
			below, _ := slices.BinarySearch(sorted, place)
			bin := below * bins / len(places)
			sums[bin] += float64(rank) - (n-1)/2
			counts[bin]++
		}
		explained := -n * (n + 1) / 12 * (bins - 1)
		for bin, count := range counts {
			explained += sums[bin] * sums[bin] / max(1, count)
		}
		shares[key] = max(0, explained)
		total += shares[key]
	}
	for key := range shares {
		shares[key] /= cmp.Or(total, 1)
	}
	return shares
}
