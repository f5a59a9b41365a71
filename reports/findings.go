package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/bench/results"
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
	sentences = slices.Concat(sentences, v.effects(), v.againstReference(), v.outages())
	if slices.Contains(v.Focus, falseElections) {
		sentences = append(sentences, v.calm(0)...)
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

func watched(trials []results.Trial) time.Duration {
	return time.Duration(len(trials)) * trials[0].Window
}

// rateBound returns the rate an hour that a time without any event rules out, at 95% confidence.
func rateBound(quiet time.Duration) float64 { return 3 / quiet.Hours() }

// calm bounds the rate of false elections where none was seen. Hours of different settings do not
// add up, so the bound is that of the point with the fewest. It must have had atLeast.
func (v view) calm(atLeast time.Duration) []string {
	var parts []string
	for protocol := range v.Protocols {
		quiet, least := 0, time.Duration(math.MaxInt64)
		for _, point := range v.points {
			trials := v.At(point, protocol)
			if e := results.Mean(trials, falseElections); e.Samples > 0 && e.Value == 0 {
				quiet, least = quiet+1, min(least, watched(trials))
			}
		}
		if quiet > 0 && least >= atLeast && !v.overlaid {
			where := ""
			if quiet > 1 {
				where = fmt.Sprintf(" at each of %d points", quiet)
			} else if len(v.points) > 1 {
				where = " at one point"
			}
			parts = append(parts, fmt.Sprintf("%s in %v%s (below %s an hour)", v.label(protocol), least, where, figure.Short(rateBound(least))))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"No false election, with the bound that this supports at 95%: " + strings.Join(parts, "; ") + ". More trials tighten it."}
}
