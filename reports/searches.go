package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

func searchName(s results.Search) string { return strings.TrimSuffix(s.Protocol+", "+s.Where, ", ") }

func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

func searchSection(searches []results.Search, styles map[string]figure.Style, origin string) *section {
	first := searches[0]
	goal := "least " + first.Objective
	if first.Maximize {
		goal = "most " + first.Objective
	}
	if len(first.Limits) > 0 {
		goal += " with " + strings.Join(first.Limits, " and ")
	}
	s := &section{ID: "search", Name: "search", Origin: origin, Question: "Which settings give the " + goal + "?"}
	confirmed := &table{Title: "On fresh seeds; a bare column is its median over trials", Labels: 2,
		Header: slices.Concat([]string{"protocol", "setting", first.Objective}, first.Limits, []string{"limits"})}
	for _, search := range searches {
		s.Findings = append(s.Findings, searchFindings(search)...)
		for _, c := range search.Confirmed {
			row := []string{searchName(search), c.Setting}
			for _, v := range c.Figures {
				row = append(row, figure.Short(orNaN(v)))
			}
			confirmed.Rows = append(confirmed.Rows, append(row, map[bool]string{true: "met", false: "MISSED"}[c.Feasible]))
		}
	}
	s.Tables = []*table{confirmed}
	shown := searches[:min(len(searches), maxPanels)]
	s.add(origin+"; figures from the search's own seeds, which flatter the winner.", frontFigure(shown, styles), keysFigure(shown), progressFigure(shown, styles))
	return s
}

func searchFindings(s results.Search) (sentences []string) {
	if len(s.Winner) != len(s.Keys) {
		return []string{searchName(s) + ": no setting in the search gave a figure."}
	}
	var settings, weights []string
	for i, key := range s.Keys {
		settings = append(settings, key.Key+"="+s.Winner[i])
	}
	for _, i := range byImportance(s) {
		weights = append(weights, fmt.Sprintf("%s %.0f%%", s.Keys[i].Key, 100*s.Keys[i].Importance))
	}
	verdict := "recommended"
	if !s.Recommended {
		verdict = "no setting met the limits on fresh seeds. The nearest miss, which is not recommended"
	}
	sentences = []string{
		fmt.Sprintf("%s: %s: %s.", searchName(s), verdict, strings.Join(settings, " ")),
		fmt.Sprintf("%s: what mattered, over %d settings: %s.", searchName(s), len(s.Steps), strings.Join(weights, ", ")),
	}
	for _, line := range s.Advice {
		sentences = append(sentences, searchName(s)+": "+line)
	}
	return sentences
}

func byImportance(s results.Search) []int {
	order := make([]int, len(s.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Keys[b].Importance, s.Keys[a].Importance) })
	return order
}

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
		var xs, ys []float64
		for _, step := range s.Steps {
			point := figure.At(orNaN(step.Limited), orNaN(step.Objective))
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
		f.Panels = append(f.Panels, figure.Panel{Title: searchName(s), Series: []figure.Series{missed, front, met},
			X: figure.Axis{Label: s.Limited, Log: wide(xs)}, Y: figure.Axis{Label: s.Objective, Log: wide(ys) && !s.Maximize, Zero: true}})
	}
	return f
}

func keysFigure(searches []results.Search) *figure.Figure {
	f := &figure.Figure{Name: "keys", Title: searches[0].Objective + " by the two keys that matter most", Columns: 2,
		Caption: "The best setting in each cell that met the limits. A cell is blank if none did, or none was tried."}
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range searches {
		order := byImportance(s)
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
		f.Panels = append(f.Panels, figure.Panel{Title: searchName(s), X: x, Y: y, Heat: heat})
	}
	for _, p := range f.Panels {
		p.Heat.Low, p.Heat.High = low, high
	}
	return f
}

func brief(value string) string {
	if n, err := strconv.ParseFloat(value, 64); err == nil {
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
