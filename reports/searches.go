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
		Header: slices.Concat([]string{"protocol", "setting", first.Objective}, first.Limits, []string{"limits", "trials within them"})}
	for _, search := range searches {
		s.Findings = append(s.Findings, searchFindings(search)...)
		for _, c := range search.Confirmed {
			row := []string{searchName(search), c.Setting}
			for _, v := range c.Figures {
				row = append(row, figure.Short(orNaN(v)))
			}
			limits, within := "MISSED", "-"
			if c.Trials > 0 {
				within = fmt.Sprintf("%d of %d", c.Within, c.Trials)
			}
			if c.Feasible {
				limits = "met"
			}
			confirmed.Rows = append(confirmed.Rows, append(row, limits, within))
		}
	}
	if s.Tables = []*table{confirmed}; slices.ContainsFunc(searches, func(other results.Search) bool { return other.Protocol != first.Protocol }) {
		s.Notes = []string{"A gap between two tuned protocols includes the luck of their searches, which no interval covers."}
	}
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
	for _, i := range byWeight(s, func(key results.SearchKey) float64 { return key.Importance }) {
		weights = append(weights, fmt.Sprintf("%s %.0f%%", s.Keys[i].Key, 100*s.Keys[i].Importance))
	}
	verdict := "recommended"
	if !s.Recommended {
		verdict = "no setting met the limits on fresh seeds. The nearest miss, which is not recommended"
	}
	sentences = []string{fmt.Sprintf("%s: %s: %s.%s", searchName(s), verdict, cmp.Or(strings.Join(settings, " "), "its defaults, as no searched key is its own"), margin(s))}
	if len(s.Keys) > 1 {
		sentences = append(sentences, fmt.Sprintf("%s: what mattered, over %d settings: %s.", searchName(s), len(s.Steps), strings.Join(weights, ", ")))
	}
	if s.Invalid != "" {
		skipped := slices.DeleteFunc(slices.Clone(s.Steps), func(step results.Step) bool { return step.Trials > 0 })
		sentences = append(sentences, fmt.Sprintf("%s: %d of the settings could not run. One reason: %s.", searchName(s), len(skipped), s.Invalid))
	}
	for _, line := range s.Advice {
		sentences = append(sentences, searchName(s)+": "+line)
	}
	return sentences
}

// margin says how close to its limits a recommended setting is.
func margin(s results.Search) (text string) {
	for i, c := range s.Confirmed {
		switch load, otherLoad := strings.CutPrefix(c.Setting, "tuned, "); {
		case i == 0 || !s.Recommended:
		case otherLoad && !c.Feasible:
			text += " It misses a limit at " + load + "."
		case !otherLoad && c.Within < c.Trials:
			text += fmt.Sprintf(" It has no margin: %d of %d fresh trials miss a limit.", c.Trials-c.Within, c.Trials)
		}
	}
	return text
}

// byWeight returns the indexes of the keys, heaviest first.
func byWeight(s results.Search, weight func(results.SearchKey) float64) []int {
	order := make([]int, len(s.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weight(s.Keys[b]), weight(s.Keys[a])) })
	return order
}
