package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

func improves(s results.Search, v, best float64) bool {
	return !math.IsNaN(v) && (math.IsNaN(best) || s.Maximize && v > best || !s.Maximize && v < best)
}

func progressFigure(searches []results.Search, styles map[string]figure.Style) *figure.Figure {
	p := figure.Panel{X: figure.Axis{Label: "settings tried", Zero: true}, Y: figure.Axis{Label: searches[0].Objective, Zero: true}}
	for _, s := range searches {
		line, best := figure.Series{Name: searchName(s), Style: styles[s.Protocol], Form: figure.Curve}, math.NaN()
		line.Style.Hollow = s.Point%2 == 1
		for i, step := range s.Steps {
			if step.Feasible && improves(s, orNaN(step.Objective), best) {
				best = *step.Objective
			}
			line.Points = append(line.Points, figure.At(float64(i+1), best))
		}
		p.Series = append(p.Series, line)
	}
	return &figure.Figure{Name: "progress", Title: "Progress of the search", Panels: []figure.Panel{p}, Caption: "The best setting so far that met the limits."}
}

// frontFigure plots the objective against the first limit, or without one, against p99 latency.
func frontFigure(searches []results.Search, styles map[string]figure.Style) *figure.Figure {
	f := &figure.Figure{Name: "front", Title: "Trade-off between " + searches[0].Objective + " and " + searches[0].Limited, Columns: 2,
		Caption: "Each marker is a setting that was tried. The line joins those that no other beats on both."}
	for _, s := range searches {
		style := styles[s.Protocol]
		met, front := figure.Series{Name: s.Protocol, Style: style, Form: figure.Dots}, figure.Series{Style: style, Form: figure.Curve}
		missed := figure.Series{Name: "missed a limit", Style: figure.Style{Index: figure.Neutral, Hollow: true}, Form: figure.Dots}
		winner := figure.Series{Name: "recommended", Form: figure.Ring}
		var xs, ys []float64
		for _, step := range s.Steps {
			point := figure.At(orNaN(step.Limited), orNaN(step.Objective))
			if s.Recommended && slices.Equal(step.Values, s.Winner) {
				winner.Points = append(winner.Points, point)
			}
			if xs, ys = append(xs, point.X), append(ys, point.Y); step.Feasible {
				met.Points = append(met.Points, point)
			} else {
				missed.Points = append(missed.Points, point)
			}
		}
		all, best := slices.Concat(met.Points, missed.Points), math.NaN()
		slices.SortFunc(all, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
		if column(s.Limited).MoreIsBetter {
			slices.Reverse(all)
		}
		for _, point := range all {
			if !math.IsNaN(point.X) && improves(s, point.Y, best) {
				front.Points, best = append(front.Points, point), point.Y
			}
		}
		f.Panels = append(f.Panels, figure.Panel{Title: searchName(s), Series: []figure.Series{missed, front, met, winner}, Limit: s.Bound,
			X: figure.Axis{Label: s.Limited, Log: wide(xs)}, Y: figure.Axis{Label: s.Objective, Log: wide(ys) && !s.Maximize, Zero: true}})
	}
	return f
}

func keysFigure(searches []results.Search) *figure.Figure {
	f := &figure.Figure{Name: "keys", Title: searches[0].Objective + " by the two keys that matter most", Columns: 2,
		Caption: "The best setting in each cell that met the limits. A cell is blank if none was tried."}
	low, high := math.Inf(1), math.Inf(-1)
	// The panels share their two keys, as far as their searches do.
	weights := map[string]float64{}
	for _, s := range searches {
		for _, key := range s.Keys {
			weights[key.Key] += key.Importance
		}
	}
	for _, s := range searches {
		order := byWeight(s, func(key results.SearchKey) float64 { return weights[key.Key] })
		if len(order) == 0 {
			continue
		}
		x, columns := bins(s, order[0])
		y, rows := figure.Axis{Names: []string{""}}, make([]int, len(s.Steps))
		if len(order) > 1 {
			y, rows = bins(s, order[1])
		}
		heat := &figure.Heat{}
		for range y.Names {
			heat.Cells = append(heat.Cells, slices.Repeat([]float64{math.NaN()}, len(x.Names)))
		}
		for i, step := range s.Steps {
			if cell := &heat.Cells[rows[i]][columns[i]]; step.Feasible && improves(s, orNaN(step.Objective), *cell) {
				*cell = *step.Objective
				low, high = min(low, *cell), max(high, *cell)
			}
		}
		missed := figure.Series{Name: "all missed a limit", Style: figure.Style{Index: figure.Neutral}, Form: figure.Crosses}
		marked := map[[2]int]bool{}
		for i := range s.Steps {
			if at := [2]int{columns[i], rows[i]}; math.IsNaN(heat.Cells[rows[i]][columns[i]]) && !marked[at] {
				marked[at], missed.Points = true, append(missed.Points, figure.At(float64(at[0]), float64(at[1])))
			}
		}
		f.Panels = append(f.Panels, figure.Panel{Title: searchName(s), X: x, Y: y, Heat: heat, Series: []figure.Series{missed}})
	}
	for _, p := range f.Panels {
		p.Heat.Low, p.Heat.High = low, high
	}
	return f
}

func brief(value string) string {
	if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 1e4 {
		return figure.Short(n)
	}
	return value
}

// bins cuts a key's range into a few cells, named by the values tried in them, and returns the
// cell of each step.
func bins(s results.Search, key int) (axis figure.Axis, cells []int) {
	const count = 6
	bin := func(step results.Step) int { return min(count-1, int(step.Places[key]*count)) }
	sorted := slices.SortedFunc(slices.Values(s.Steps), func(a, b results.Step) int { return cmp.Compare(a.Places[key], b.Places[key]) })
	axis.Label = s.Keys[key].Key
	index, lowest := map[int]int{}, ""
	for _, step := range sorted {
		if _, known := index[bin(step)]; !known {
			index[bin(step)], lowest = len(axis.Names), step.Values[key]
			axis.Names = append(axis.Names, brief(lowest))
		} else if step.Values[key] != lowest {
			axis.Names[len(axis.Names)-1] = brief(lowest) + ".." + brief(step.Values[key])
		}
	}
	for _, step := range s.Steps {
		cells = append(cells, index[bin(step)])
	}
	return axis, cells
}
