package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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
