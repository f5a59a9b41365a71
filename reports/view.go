package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// view is a scenario as it is presented.
type view struct {
	*results.Scenario
	// file starts the names of its files.
	file string
	// styles has one for each protocol.
	styles []figure.Style
	// points are those of the sweep that have any trial.
	points []int
	// pairs are the protocols to compare, as numerator and denominator.
	pairs [][2]int
	// origin says where the figures come from.
	origin string
	// overlaid says that it lays two runs over each other, and has no trials of its own.
	overlaid bool
	// gated says that the two are after and before.
	gated bool
}

var origins = map[results.Mode]string{
	results.Simulated: "Simulated", results.Live: "Live", results.Timed: "Real time, in one process",
}

func newView(s *results.Scenario, styles map[string]figure.Style) view {
	v := view{Scenario: s, origin: cmp.Or(origins[s.Mode], string(s.Mode))}
	for i, p := range s.Protocols {
		v.styles = append(v.styles, styles[p.Label])
		// With more than three, each is compared with the first alone.
		for j := 0; j < i && (j == 0 || len(s.Protocols) <= 3); j++ {
			v.pairs = append(v.pairs, [2]int{j, i})
		}
	}
	if s.Pairs != nil {
		v.pairs = s.Pairs
	}
	v.findPoints()
	return v
}

func (v *view) findPoints() {
	for _, t := range v.Trials {
		v.points = append(v.points, t.Point)
	}
	v.points = slices.Compact(v.points)
}

func (v view) label(protocol int) string { return v.Protocols[protocol].Label }

// has reports whether any trial has a figure for the column.
func (v view) has(column string) bool {
	return slices.ContainsFunc(v.Trials, func(t results.Trial) bool { return t.Has(column) })
}

// where names a point by the axes that vary.
func (v view) where(point int) string {
	var parts []string
	for i, value := range v.Values(point) {
		if axis := v.Axes[i]; axis.Key == "case" {
			parts = append(parts, value)
		} else if len(axis.Values) > 1 {
			parts = append(parts, axis.Key+"="+value)
		}
	}
	return strings.Join(parts, ", ")
}

// row names a protocol at a point.
func (v view) row(point, protocol int) string {
	return strings.TrimSuffix(v.label(protocol)+", "+v.where(point), ", ")
}

// each visits the trials of every protocol at every point, where any passed the check.
func (v view) each(visit func(point, protocol int, trials []results.Trial)) {
	for _, point := range v.points {
		for protocol := range v.Protocols {
			if trials := v.At(point, protocol); len(trials) > 0 {
				visit(point, protocol, trials)
			}
		}
	}
}

// having returns a copy of the trials that have a figure for the column.
func having(trials []results.Trial, column string) []results.Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t results.Trial) bool { return !t.Has(column) })
}

func unrecovered(trials []results.Trial) (count int) {
	for _, t := range trials {
		if !t.Recovered && !t.Failed() {
			count++
		}
	}
	return count
}

// bottleneck returns the one that most trials name.
func bottleneck(trials []results.Trial) (commonest string) {
	counts := map[string]int{}
	for _, t := range trials {
		if counts[t.Bottleneck]++; counts[t.Bottleneck] > counts[commonest] {
			commonest = t.Bottleneck
		}
	}
	return commonest
}

// maxPanels is the most points that get a panel each.
const maxPanels = 12

// sample returns at most n of the points, evenly spread, and a remark if that is not all.
func (v view) sample(n int) (points []int, remark string) {
	if len(v.points) <= n {
		return v.points, ""
	}
	for i := range n {
		points = append(points, v.points[i*(len(v.points)-1)/(n-1)])
	}
	return points, fmt.Sprintf(" It shows %d of the %d points.", n, len(v.points))
}

func columnsFor(panels int) int {
	if panels <= 4 {
		return 2
	}
	return 3
}
