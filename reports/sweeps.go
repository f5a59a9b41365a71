package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// maxFacets is the most small multiples in a row. Past it, a sweep is drawn as heat maps.
const maxFacets = 4

// wide reports whether positive values span so much that they need a log scale.
func wide(values []float64) bool {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= 20*slices.Min(values)
}

// scale returns an axis for swept values, and the place of each on it.
func scale(swept scenario.Axis) (axis figure.Axis, places []float64, ordered bool) {
	axis.Label = swept.Key
	if swept.Key == "workload.rate" {
		axis.Label = "offered load (ops/s)"
	}
	places, ordered = magnitudes(swept.Values)
	// Zero has no place on a log scale, so a list like 0%, 0.1%, 1% is spaced evenly.
	if !ordered || slices.Contains(places, 0) && len(places) > 2 && wide(slices.Sorted(slices.Values(places))[1:]) {
		axis.Names, places = swept.Values, nil
		for i := range swept.Values {
			places = append(places, float64(i))
		}
		return axis, places, ordered
	}
	axis.Log = wide(places)
	if _, err := strconv.ParseFloat(swept.Values[len(places)-1], 64); err != nil || len(places) <= 7 && swept.Key != "workload.rate" {
		for i, value := range swept.Values {
			axis.Marks = append(axis.Marks, figure.Mark{At: places[i], Label: value})
		}
	}
	return axis, places, true
}

func (v view) sweepFigure() *figure.Figure {
	columns := slices.DeleteFunc(slices.Clone(v.Focus), func(name string) bool { return !v.has(name) })
	if len(columns) == 0 {
		return nil
	}
	var titles []string
	for _, name := range columns {
		titles = append(titles, column(name).Title)
	}
	f := &figure.Figure{Name: "sweep", Title: capitalize(english.WordSeries(titles, "and")), Columns: 2,
		Caption: "Means over trials with their 95% intervals."}
	if unrecovered(v.Trials) > 0 && len(v.points) > 1 {
		f.Caption += " A cross marks a point where some trials never recovered."
	}
	if len(v.points) == 1 {
		f.Name = "means"
		for _, name := range columns {
			f.Panels = append(f.Panels, v.meansPanel(name))
		}
		return f
	}
	g := v.grid()
	axis, _, _ := scale(g.along)
	f.Title += " against " + axis.Label
	if len(g.facets) > 1 {
		f.Title, f.Columns = f.Title+", by "+g.others, len(g.facets)
	}
	for _, name := range columns {
		if len(g.facets) > maxFacets {
			f.Panels, f.Columns = append(f.Panels, v.heatPanels(g, name)...), min(len(v.Protocols), 3)
			f.Caption = "Means over trials. The panels of one quantity share a colour scale."
		} else {
			f.Panels = append(f.Panels, v.linePanels(g, name)...)
		}
	}
	return f
}

func (v view) meansPanel(name string) figure.Panel {
	p := figure.Panel{Y: figure.Axis{Label: heading(name), Zero: true}}
	var all []float64
	for protocol := range v.Protocols {
		mean := results.Mean(v.At(v.points[0], protocol), name)
		p.X.Names, all = append(p.X.Names, v.label(protocol)), append(all, mean.Value)
		p.Series = append(p.Series, figure.Series{Name: v.label(protocol), Style: v.styles[protocol], Form: figure.Dots,
			Points: []figure.Point{{X: float64(protocol), Y: mean.Value, Low: mean.Low, High: mean.High}}})
	}
	p.Y.Log = wide(all)
	return p
}

func (v view) linePanels(g grid, name string) (panels []figure.Panel) {
	axis, places, ordered := scale(g.along)
	var all []float64
	for row, facet := range g.facets {
		p := figure.Panel{X: axis, Y: figure.Axis{Label: heading(name), Zero: true}}
		if len(g.facets) > 1 {
			p.Title = g.title(facet)
		}
		stuck := figure.Series{Name: "never recovered", Style: figure.Style{Index: figure.Neutral}, Form: figure.Crosses}
		for protocol := range v.Protocols {
			s, dodge := figure.Series{Name: v.label(protocol), Style: v.styles[protocol]}, 0.0
			if !ordered {
				s.Form, dodge = figure.Dots, 0.5*((float64(protocol)+0.5)/float64(len(v.Protocols))-0.5)
			}
			for i, point := range g.cells[row] {
				trials := v.At(point, protocol)
				mean := results.Mean(trials, name)
				s.Points, all = append(s.Points, figure.Point{X: places[i] + dodge, Y: mean.Value, Low: mean.Low, High: mean.High}), append(all, mean.Value)
				if unrecovered(trials) > 0 {
					stuck.Points = append(stuck.Points, figure.At(places[i]+dodge, mean.Value))
				}
			}
			slices.SortFunc(s.Points, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
			p.Series = append(p.Series, s)
		}
		p.Series = append(p.Series, stuck)
		panels = append(panels, p)
	}
	for i := range panels {
		panels[i].Y.Log, panels[i].Y.Spans = wide(all), all
	}
	return panels
}

func (v view) heatPanels(g grid, name string) (panels []figure.Panel) {
	low, high := math.Inf(1), math.Inf(-1)
	for protocol := range v.Protocols {
		heat := &figure.Heat{}
		for _, points := range g.cells {
			row := make([]float64, len(points))
			for i, point := range points {
				if row[i] = results.Mean(v.At(point, protocol), name).Value; !math.IsNaN(row[i]) {
					low, high = min(low, row[i]), max(high, row[i])
				}
			}
			heat.Cells = append(heat.Cells, row)
		}
		panels = append(panels, figure.Panel{
			Title: v.label(protocol) + ": " + heading(name), Heat: heat,
			X: figure.Axis{Label: g.along.Key, Names: g.along.Values}, Y: figure.Axis{Label: g.others, Names: g.facets},
		})
	}
	for i := range panels {
		panels[i].Heat.Low, panels[i].Heat.High = low, high
		panels[i].Title += ", " + figure.Short(low) + " to " + figure.Short(high)
	}
	return panels
}
