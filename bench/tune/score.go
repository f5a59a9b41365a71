package tune

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

// measure is NaN if any trial lacks the column: a statistic of the others could hide a failure.
func measure(q scenario.Quantity, trials []results.Trial) float64 {
	values := results.Column(trials, q.Column)
	for i := 0; q.Column == scenario.Recovered && i < len(trials); i++ {
		if values = append(values, 0); trials[i].Recovered {
			values[i] = 1
		}
	}
	switch {
	case len(values) == 0 || len(values) < len(trials):
		return math.NaN()
	case q.Mean:
		return stat.Mean(values, nil)
	}
	return results.Quantile(values, q.Quantile)
}

// score is how a setting did.
type score struct {
	objective float64
	feasible  bool
	// miss adds up by how much the limits are missed, and slack is the least room in any of them.
	// Both are logarithms of ratios, so that limits in different units can be weighed.
	miss, slack float64
}

// noFigure is the miss for an empty cell, worse than any figure's.
const noFigure = 100

// floor keeps the logarithm of a zero finite.
const floor = 1e-3

func judge(t *scenario.Tuning, trials []results.Trial) score {
	s := score{objective: measure(t.Objective, trials), feasible: true, slack: math.Inf(1)}
	if math.IsNaN(s.objective) {
		s.feasible, s.miss = false, noFigure
	}
	for _, limit := range t.Limits {
		v := measure(limit.Quantity, trials)
		over := math.Log((v + floor) / (limit.Bound + floor))
		var met bool
		switch limit.Op {
		case "<", "<=":
			met = v < limit.Bound || v == limit.Bound && limit.Op == "<="
		case ">", ">=":
			met, over = v > limit.Bound || v == limit.Bound && limit.Op == ">=", -over
		default:
			met, over = v == limit.Bound, math.Abs(over)
		}
		if math.IsNaN(v) {
			over = noFigure
		}
		s.feasible, s.miss, s.slack = s.feasible && met, s.miss+max(0, over), min(s.slack, -over)
	}
	return s
}

// loss ranks settings: those that meet the limits by their objective, then the others by their miss.
func (s score) loss(maximize bool) float64 {
	const infeasible = 1000
	if !s.feasible {
		return infeasible + s.miss
	}
	return s.cost(maximize)
}

func (s score) cost(maximize bool) float64 {
	if maximize {
		return -math.Log(s.objective + floor)
	}
	return math.Log(s.objective + floor)
}

// guide steers the optimizer. The best settings lie at the edge of the limits, and a near miss
// says much about where: an overloaded cluster shows its capacity. So a miss only costs penalty
// times its size, and room in the limits breaks the ties of a flat objective.
func (s score) guide(maximize bool, penalty float64) float64 {
	const roomWorth = 0.05
	if math.IsNaN(s.objective) {
		return s.loss(maximize)
	}
	return s.cost(maximize) + penalty*s.miss - roomWorth*min(1, max(0, s.slack))
}

// hopeless reports whether first trials are so far off that more could not make a winner.
func (s score) hopeless(best score, maximize bool) bool {
	const missFactor, objectiveFactor = 2, 1.5
	switch {
	case s.miss > best.miss+math.Log(missFactor):
		return true
	case !best.feasible:
		return false
	case maximize:
		return s.objective*objectiveFactor < best.objective
	}
	return s.objective > best.objective*objectiveFactor
}
