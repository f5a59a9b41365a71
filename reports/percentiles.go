package reports

import (
	"math"
	"strings"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// percentileFigure has a panel for each point, or for each part of the load at a single one.
func (v view) percentileFigure() (*figure.Figure, error) {
	points, remark := v.sample(6)
	f := &figure.Figure{Name: "percentiles", Title: "Latency by percentile",
		Caption: "The histograms of all trials, merged. A curve ends where fewer than ten requests lie beyond it." + remark}
	parts := []string{trial.AllRequests}
	if len(points) == 1 {
		parts = append(parts, v.parts()...)
	}
	var all []float64
	for _, point := range points {
		for _, part := range parts[:min(len(parts), maxPanels)] {
			p := figure.Panel{Title: v.where(point), Y: figure.Axis{Label: "latency (ms)", Zero: true}, X: percentileAxis()}
			if len(parts) > 1 {
				p.Title = strings.TrimPrefix(part, "region_")
			}
			for protocol := range v.Protocols {
				merged, err := results.MergeLatency(v.At(point, protocol), part)
				if err != nil {
					return nil, err
				}
				if merged != nil {
					curve := percentileCurve(merged)
					p.Series = append(p.Series, figure.Series{Name: v.label(protocol), Style: v.styles[protocol], Form: figure.Curve, Points: curve})
					all = append(all, curve[0].Y, curve[len(curve)-1].Y)
				}
			}
			if len(p.Series) > 0 {
				f.Panels = append(f.Panels, p)
			}
		}
	}
	for i := range f.Panels {
		f.Panels[i].Y.Log, f.Panels[i].Y.Spans = wide(all), all
	}
	f.Columns = columnsFor(len(f.Panels))
	return f, nil
}

// percentileAxis stretches the tail: a percentile p lies at 1/(1-p).
func percentileAxis() figure.Axis {
	axis := figure.Axis{Label: "percentile (log scale of 1/(1-p))", Log: true, Marks: []figure.Mark{{At: 2, Label: "50"}}}
	for i, label := range []string{"90", "99", "99.9", "99.99", "99.999"} {
		axis.Marks = append(axis.Marks, figure.Mark{At: math.Pow(10, float64(i+1)), Label: label})
	}
	return axis
}

func percentileCurve(h *hdrhistogram.Histogram) (curve []figure.Point) {
	var places, percentiles []float64
	for x := 1.02; x <= max(2.5, min(1.01e5, float64(h.TotalCount())/10)); x *= 1.15 {
		places, percentiles = append(places, x), append(percentiles, 100*(1-1/x))
	}
	for i, value := range h.ValueAtPercentilesSlice(percentiles) {
		curve = append(curve, figure.At(places[i], float64(value)/1e6))
	}
	return curve
}
