package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/reports/figure"
)

func ratio(r float64) string {
	if r > 0.95 && r < 1.05 {
		return fmt.Sprintf("%.3f", r)
	}
	return figure.Short(r)
}

func withInterval(e results.Estimate) string {
	return fmt.Sprintf("ratio %s (95%% interval %s to %s)", ratio(e.Value), ratio(e.Low), ratio(e.High))
}

// verdict states a comparison: both figures, the ratio with its interval, and what that amounts to.
func (v view) verdict(c comparison, name string, pair [2]int) string {
	a, b := v.label(pair[0]), v.label(pair[1])
	text := fmt.Sprintf("%s %s, %s %s", a, amount(c.A, name), b, amount(c.B, name))
	switch {
	case c.Ratio.Samples == 0:
		return "there are no paired trials"
	case c.keptUp:
		return text + ": both keep up with the load"
	case !c.Ratio.HasInterval():
		return fmt.Sprintf("%s; ratio %s from one trial, which gives no interval", text, ratio(c.Ratio.Value))
	case c.A > 0 && c.B > 0:
		text += "; " + withInterval(c.Ratio)
	}
	if !c.Differs {
		return text + ": no detectable difference"
	}
	winner, word, gap := v.label(pair[v.winner(c, name)]), "lower", 1-min(c.A, c.B)/max(c.A, c.B)
	if column(name).MoreIsBetter {
		word, gap = "higher", max(c.A, c.B)/min(c.A, c.B)-1
	}
	if c.A == 0 || c.B == 0 {
		return fmt.Sprintf("%s: %s is %s", text, winner, word)
	}
	return fmt.Sprintf("%s: %s is %s%% %s", text, winner, figure.Short(100*gap), word)
}

// winner returns 0 if A is the better figure, and otherwise 1.
func (view) winner(c comparison, name string) int {
	if c.A > c.B == column(name).MoreIsBetter {
		return 0
	}
	return 1
}

// comparison is that of two sets of trials.
type comparison struct {
	results.Comparison
	// keptUp says that both served the same offered load. What is left of a gap in throughput is
	// then the backlog at the window's ends, and it favours the slower one.
	keptUp bool
}

func compare(a, b []results.Trial, name string) comparison {
	const servedShare = 0.995
	c := comparison{Comparison: results.Compare(a, b, name)}
	if name == "throughput_ops" && c.Differs {
		offered := results.Compare(a, b, "offered_ops")
		c.keptUp = offered.A == offered.B && min(c.A, c.B) >= servedShare*offered.A
		c.Differs = !c.keptUp
	}
	return c
}

func (v view) compare(point int, name string, pair [2]int) comparison {
	return compare(v.At(point, pair[0]), v.At(point, pair[1]), name)
}

// contest compares two protocols on one column, over the whole sweep.
func (v view) contest(name string, pair [2]int) (sentences []string) {
	title := capitalize(column(name).Title)
	if len(v.points) == 1 {
		return []string{fmt.Sprintf("%s: %s.", title, v.verdict(v.compare(v.points[0], name, pair), name, pair))}
	}
	if lead := v.Focus[0] == name; lead && name == "throughput_ops" && !v.overlaid {
		sentences = append(sentences, v.peak(name, pair))
	}
	tally, widest := v.tally(name, pair)
	var parts []string
	for side, points := range tally {
		if len(points) == 0 {
			continue
		}
		part := []string{v.label(pair[0]) + " is better", v.label(pair[1]) + " is better", "no detectable difference", "too few trials to tell"}[side]
		parts = append(parts, part+" at "+v.list(points))
	}
	text := fmt.Sprintf("%s: %s.", title, strings.Join(parts, "; "))
	for _, point := range widest {
		text += fmt.Sprintf(" At %s: %s.", v.where(point), v.verdict(v.compare(point, name, pair), name, pair))
	}
	return append(sentences, text)
}

func (v view) list(points []int) string {
	switch all := len(points) == len(v.points); {
	case all && len(points) == 2:
		return "both points"
	case all:
		return fmt.Sprintf("all %d points", len(points))
	case len(points) > 2:
		return fmt.Sprintf("%d of %d points", len(points), len(v.points))
	}
	names := make([]string, len(points))
	for i, point := range points {
		names[i] = v.where(point)
	}
	return strings.Join(names, " and ")
}

// tally sorts the points into wins of either side, ties and unknowns. Widest has each side's
// clearest win, or if there is none, the point with the largest gap.
func (v view) tally(name string, pair [2]int) (tally [4][]int, widest []int) {
	var gaps [4]float64
	var at [4]int
	for _, point := range v.points {
		c, side := v.compare(point, name, pair), 3
		if c.Differs {
			side = v.winner(c, name)
		} else if c.Ratio.HasInterval() {
			side = 2
		}
		if gap := math.Abs(math.Log(c.Ratio.Value)); len(tally[side]) == 0 || gap > gaps[side] {
			gaps[side], at[side] = gap, point
		}
		tally[side] = append(tally[side], point)
	}
	for side := range tally {
		if len(tally[side]) > 0 && (side < 2 || len(widest) == 0) {
			widest = append(widest, at[side])
		}
	}
	return tally, widest
}

// peak compares each protocol at its own best point, and names what limits it there.
func (v view) peak(name string, pair [2]int) string {
	var trials [2][]results.Trial
	var limits [2]string
	for side, protocol := range pair {
		point := v.extreme(protocol, name, 1)
		trials[side] = v.At(point, protocol)
		limits[side] = fmt.Sprintf("%s peaks at %s", v.label(protocol), v.where(point))
		if limit := bottleneck(trials[side]); limit != "" {
			limits[side] += " (bottleneck: " + limit + ")"
		}
	}
	return fmt.Sprintf("Peak %s: %s. %s; %s.", column(name).Title, v.verdict(compare(trials[0], trials[1], name), name, pair), limits[0], limits[1])
}

// reasons says in what the protocols' work differs, where their results differ most.
func (v view) reasons() (sentences []string) {
	if len(v.points) == 0 {
		return nil
	}
	work := slices.Concat([]string{"msgs_per_op", "bytes_per_op", "syncs_per_op", "mean_batch", "cpu_busy", "link_busy", "leader_changes"}, trial.Phases[:])
	for _, pair := range v.pairs {
		_, widest := v.tally(v.Focus[0], pair)
		for _, point := range widest {
			var parts []string
			for _, name := range work {
				const noticeable = 0.03
				if c := v.compare(point, name, pair); c.Differs && math.Abs(c.Ratio.Value-1) > noticeable {
					parts = append(parts, fmt.Sprintf("%s %s against %s", heading(name), figure.Short(c.A), figure.Short(c.B)))
				}
			}
			lead := strings.TrimSuffix(fmt.Sprintf("%s against %s at %s", v.label(pair[0]), v.label(pair[1]), v.where(point)), " at ")
			sentences = append(sentences, lead+": "+cmp.Or(strings.Join(parts, "; "), "no detectable difference of more than 3% in their work")+".")
		}
	}
	return sentences
}
