package reports

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/reports/figure"
)

func (v view) hasFaults() bool {
	return v.has("election_ms") || slices.ContainsFunc(v.Trials, func(t results.Trial) bool { return len(t.Faults) > 0 })
}

func (v view) failoverFigure() *figure.Figure {
	name := "downtime_ms"
	if v.Focus[0] == "election_ms" {
		name = v.Focus[0]
	}
	if !v.hasFaults() || !v.has(name) {
		return nil
	}
	points, remark := v.sample(maxPanels)
	f := &figure.Figure{Name: "failover", Title: "Distribution of " + column(name).Title + " over trials", Columns: columnsFor(len(points)),
		Caption: "The share of trials that took at most this long. Trials that never recovered are crosses, and keep their curve below 100%." + remark}
	for _, point := range points {
		p := figure.Panel{Title: v.where(point), X: figure.Axis{Label: heading(name), Zero: true}, Y: figure.Axis{Label: "trials (%)", Zero: true, Spans: []float64{100}}}
		var all []float64
		for protocol := range v.Protocols {
			done, stuck := cumulative(v.At(point, protocol), name)
			p.Series = append(p.Series,
				figure.Series{Name: v.label(protocol), Style: v.styles[protocol], Form: figure.Curve, Points: done},
				figure.Series{Name: v.label(protocol) + ", never recovered", Style: v.styles[protocol], Form: figure.Crosses, Points: stuck})
			all = append(all, results.Column(v.At(point, protocol), name)...)
		}
		if published := v.referenceFor(point); published != nil {
			s := figure.Series{Name: v.Reference.Label, Style: figure.Style{Index: figure.Neutral}, Form: figure.Dots}
			for i, value := range published {
				s.Points = append(s.Points, figure.At(value, v.Reference.Percentiles[i]))
			}
			p.Series = append(p.Series, s)
		}
		p.X.Log = wide(all)
		f.Panels = append(f.Panels, p)
	}
	return f
}

// cumulative returns the steps of the trials that recovered, and the places of the others.
func cumulative(trials []results.Trial, name string) (done, stuck []figure.Point) {
	trials = having(trials, name)
	slices.SortFunc(trials, func(a, b results.Trial) int { return cmp.Compare(a.Metrics[name], b.Metrics[name]) })
	recovered := slices.DeleteFunc(slices.Clone(trials), func(t results.Trial) bool { return !t.Recovered })
	const mostSteps = 400
	stride, share := 1+len(trials)/mostSteps, 0.0
	for i, t := range recovered {
		if i%stride == 0 || i == len(recovered)-1 {
			next := 100 * float64(i+1) / float64(len(trials))
			done, share = append(done, figure.At(t.Metrics[name], share), figure.At(t.Metrics[name], next)), next
		}
	}
	for i, t := range slices.DeleteFunc(trials, func(t results.Trial) bool { return t.Recovered }) {
		if i%stride == 0 {
			stuck = append(stuck, figure.At(t.Metrics[name], share))
		}
	}
	return done, stuck
}

func (v view) phasesFigure() *figure.Figure {
	if !v.has(trial.Phases[0]) {
		return nil
	}
	points, remark := v.sample(max(2, 24/len(v.Protocols)))
	p := figure.Panel{X: figure.Axis{Label: "mean time (ms)", Zero: true}}
	for i, phase := range trial.Phases {
		// The first colours stand for protocols elsewhere, so the phases start after them.
		p.Series = append(p.Series, figure.Series{Name: column(phase).Title, Form: figure.Segments, Style: figure.Style{Index: []int{figure.Neutral, 4, 3, 6, 5}[i]}})
	}
	for _, point := range slices.Backward(points) {
		for protocol := range slices.Backward(v.Protocols) {
			if len(results.Column(v.At(point, protocol), trial.Phases[0])) == 0 {
				continue
			}
			row, start := float64(len(p.Y.Names)), 0.0
			p.Y.Names = append(p.Y.Names, strings.Join(append([]string{v.label(protocol)}, v.Values(point)...), ", "))
			for i, phase := range trial.Phases {
				length := results.Mean(v.At(point, protocol), phase).Value
				p.Series[i].Points = append(p.Series[i].Points, figure.Point{X: length, Y: row, Low: start, High: start + length})
				start += length
			}
		}
	}
	var keys []string
	for _, axis := range v.Axes {
		keys = append(keys, axis.Key)
	}
	return &figure.Figure{Name: "phases", Title: strings.TrimSuffix("Where the downtime goes, by "+strings.Join(keys, ", "), ", by "), Panels: []figure.Panel{p},
		Caption: "The phases of the longest outage, over the trials that lost or changed their leader." + remark}
}

func (v view) timelineFigure() *figure.Figure {
	points, remark := v.sample(maxFacets)
	f := &figure.Figure{Name: "timeline", Title: "Throughput and latency during the first trial",
		Caption: "Replies in each two-hundredth of the window, and the slowest of them. A gap is a stretch without any." + remark}
	var below []figure.Panel
	for _, point := range points {
		rate := figure.Panel{Title: v.where(point), X: figure.Axis{Label: "time in the window (s)", Zero: true}, Y: figure.Axis{Label: "throughput (ops/s)", Zero: true}}
		slowest := figure.Panel{X: rate.X, Y: figure.Axis{Label: "slowest reply (ms)", Log: true}}
		for protocol := range v.Protocols {
			trials := v.At(point, protocol)
			if len(trials) == 0 || trials[0].Timeline == nil {
				continue
			}
			line, step := trials[0].Timeline, trials[0].Timeline.Step.Seconds()
			a := figure.Series{Name: v.label(protocol), Style: v.styles[protocol], Form: figure.Curve}
			b := a
			for i, replies := range line.Replies {
				at, worst := (float64(i)+0.5)*step, math.NaN()
				if replies > 0 {
					worst = float64(line.Slowest[i]) / 1e6
				}
				a.Points, b.Points = append(a.Points, figure.At(at, float64(replies)/step)), append(b.Points, figure.At(at, worst))
			}
			rate.Series, slowest.Series, rate.Shades = append(rate.Series, a), append(slowest.Series, b), nil
			for _, fault := range trials[0].Faults {
				rate.Shades = append(rate.Shades, figure.Shade{From: fault.Start, To: fault.End})
			}
		}
		if slowest.Shades = rate.Shades; len(rate.Series) > 0 {
			f.Panels, below = append(f.Panels, rate), append(below, slowest)
		}
	}
	f.Columns, f.Panels = len(below), append(f.Panels, below...)
	return f
}
