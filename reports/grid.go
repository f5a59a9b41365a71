package reports

import (
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/scenario"
)

// grid is a sweep in two dimensions: its longest axis, and the combinations of all others.
type grid struct {
	along  scenario.Axis
	facets []string
	others string
	// cells holds the points, by facet and then by place along the axis. A missing one is -1.
	cells [][]int
}

func (v view) grid() grid {
	longest := 0
	for i, axis := range v.Axes {
		_, numeric := magnitudes(axis.Values)
		if best := len(v.Axes[longest].Values); len(axis.Values) > best || len(axis.Values) == best && numeric {
			longest = i
		}
	}
	g := grid{along: v.Axes[longest]}
	var others []string
	for i, axis := range v.Axes {
		if i != longest && len(axis.Values) > 1 {
			others = append(others, axis.Key)
		}
	}
	g.others = strings.Join(others, ", ")
	rows := map[string]int{}
	for _, point := range v.points {
		var names []string
		for i, value := range v.Values(point) {
			if i != longest && len(v.Axes[i].Values) > 1 {
				names = append(names, value)
			}
		}
		name := strings.Join(names, ", ")
		if _, known := rows[name]; !known {
			rows[name], g.facets = len(g.facets), append(g.facets, name)
			g.cells = append(g.cells, slices.Repeat([]int{-1}, len(g.along.Values)))
		}
		g.cells[rows[name]][scenario.Coordinates(v.Axes, point)[longest]] = point
	}
	return g
}

func (g grid) title(facet string) string { return strings.TrimPrefix(g.others+" = "+facet, "case = ") }

// magnitudes reads values as numbers, times, sizes, rates or shares, if they all are.
func magnitudes(values []string) (numbers []float64, ok bool) {
	for _, value := range values {
		n, ok := scenario.Magnitude(value)
		if !ok {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}
