package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// findings returns the scenario's answers, in sentences.
func (v view) findings() (sentences []string) {
	sentences = v.failures()
	for _, name := range v.Focus {
		if !v.has(name) {
			sentences = append(sentences, fmt.Sprintf("No trial has a figure for %s.", name))
			continue
		}
		if len(v.pairs) == 0 {
			sentences = append(sentences, v.lone(name))
		}
		for _, pair := range v.pairs {
			sentences = append(sentences, v.contest(name, pair)...)
		}
	}
	sentences = slices.Concat(sentences, v.againstReference(), v.outages())
	if slices.Contains(v.Focus, falseElections) {
		sentences = append(sentences, v.calm()...)
	}
	return sentences
}

// mostListed bounds the items of a list in a sentence.
const mostListed = 5

func (v view) failures() (sentences []string) {
	failed := slices.DeleteFunc(slices.Clone(v.Trials), func(t results.Trial) bool { return !t.Failed() })
	for _, t := range failed[:min(len(failed), mostListed)] {
		sentences = append(sentences, fmt.Sprintf("SAFETY VIOLATION in trial %d of %s, which feeds no figure: %s. Replay: %s",
			t.Number, v.row(t.Point, t.Protocol), t.Violation, v.Replay("run", t)))
	}
	if len(failed) > mostListed {
		sentences = append(sentences, fmt.Sprintf("%d more trials failed the check; runs.csv marks them.", len(failed)-mostListed))
	}
	if missing := v.Planned - len(v.Trials); missing > 0 {
		sentences = append(sentences, fmt.Sprintf("Incomplete: %d of %d trials have not run.", missing, v.Planned))
	}
	return sentences
}

// lone describes a column where there is nothing to compare with.
func (v view) lone(name string) string {
	low, high := v.extreme(0, name, -1), v.extreme(0, name, 1)
	at := func(point int) string {
		return strings.TrimSpace(withMargin(results.Mean(v.At(point, 0), name)) + " " + column(name).Unit)
	}
	if low == high {
		return fmt.Sprintf("%s of %s: %s.", capitalize(column(name).Title), v.label(0), at(low))
	}
	return fmt.Sprintf("%s of %s: from %s (%s) to %s (%s).", capitalize(column(name).Title), v.label(0), at(low), v.where(low), at(high), v.where(high))
}

// extreme returns the point with the highest mean of a column, or with sign -1 the lowest.
func (v view) extreme(protocol int, name string, sign float64) int {
	best, value := v.points[0], math.Inf(-1)
	for _, point := range v.points {
		if mean := sign * results.Mean(v.At(point, protocol), name).Value; mean > value {
			best, value = point, mean
		}
	}
	return best
}

func ratio(r float64) string {
	if r > 0.95 && r < 1.05 {
		return fmt.Sprintf("%.3f", r)
	}
	return figure.Short(r)
}

// verdict states a comparison: both figures, the ratio with its interval, and what that amounts to.
func (v view) verdict(c results.Comparison, name string, pair [2]int) string {
	a, b := v.label(pair[0]), v.label(pair[1])
	text := fmt.Sprintf("%s %s, %s %s", a, amount(c.A, name), b, amount(c.B, name))
	switch {
	case c.Ratio.Samples == 0:
		return "there are no paired trials"
	case !c.Ratio.HasInterval():
		return fmt.Sprintf("%s; ratio %s from one trial, which gives no interval", text, ratio(c.Ratio.Value))
	case c.A > 0 && c.B > 0:
		text += fmt.Sprintf("; ratio %s (95%% interval %s to %s)", ratio(c.Ratio.Value), ratio(c.Ratio.Low), ratio(c.Ratio.High))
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
func (view) winner(c results.Comparison, name string) int {
	if c.A > c.B == column(name).MoreIsBetter {
		return 0
	}
	return 1
}

func (v view) compare(point int, name string, pair [2]int) results.Comparison {
	return results.Compare(v.At(point, pair[0]), v.At(point, pair[1]), name)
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
	if len(points) == len(v.points) {
		return fmt.Sprintf("all %d points", len(points))
	}
	if len(points) > 2 {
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
	return fmt.Sprintf("Peak %s: %s. %s; %s.", column(name).Title, v.verdict(results.Compare(trials[0], trials[1], name), name, pair), limits[0], limits[1])
}

func (v view) referenceFor(point int) []float64 {
	if v.Reference == nil {
		return nil
	}
	for _, value := range v.Values(point) {
		if quantiles, ok := v.Reference.Cases[value]; ok {
			return quantiles
		}
	}
	return nil
}

func (v view) againstReference() (sentences []string) {
	name := v.Focus[0]
	v.each(func(point, protocol int, trials []results.Trial) {
		if published := v.referenceFor(point); published != nil && slices.Contains(v.Reference.Percentiles, 50) {
			ours, theirs := results.Quantile(results.Column(trials, name), 0.5), published[slices.Index(v.Reference.Percentiles, 50)]
			sentences = append(sentences, fmt.Sprintf("Median %s of %s: %s, against %s in %s (%+.1f%%).",
				column(name).Title, v.row(point, protocol), amount(ours, name), amount(theirs, name), v.Reference.Label, 100*(ours/theirs-1)))
		}
	})
	return sentences
}

func (v view) outages() []string {
	var parts []string
	v.each(func(point, protocol int, trials []results.Trial) {
		if count := unrecovered(trials); count > 0 {
			parts = append(parts, fmt.Sprintf("%d of %d trials of %s", count, len(trials), v.row(point, protocol)))
		}
	})
	if len(parts) == 0 {
		return nil
	}
	if len(parts) > mostListed {
		parts = append(parts[:mostListed], fmt.Sprintf("some at %d more", len(parts)-mostListed))
	}
	return []string{"Service had not returned by the end of the window, so their times are lower bounds: " + strings.Join(parts, "; ") + "."}
}

const falseElections = "false_elections_per_hour"

// calm bounds the rate of false elections where none was seen. Hours of different settings do not
// add up, so the bound is that of the point with the fewest.
func (v view) calm() []string {
	var parts []string
	for protocol := range v.Protocols {
		quiet, least := 0, time.Duration(math.MaxInt64)
		for _, point := range v.points {
			trials := v.At(point, protocol)
			if e := results.Mean(trials, falseElections); e.Samples > 0 && e.Value == 0 {
				quiet, least = quiet+1, min(least, time.Duration(len(trials))*trials[0].Window)
			}
		}
		if quiet > 0 && !v.overlaid {
			where := ""
			if len(v.points) > 1 {
				where = fmt.Sprintf(" at each of %d points", quiet)
			}
			// With no event in a time t, a Poisson rate is below 3/t at 95% confidence.
			parts = append(parts, fmt.Sprintf("%s in %v%s (below %s an hour)", v.label(protocol), least, where, figure.Short(3/least.Hours())))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"No false election, with the bound that this supports at 95%: " + strings.Join(parts, "; ") + "."}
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
