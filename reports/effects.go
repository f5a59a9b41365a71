package reports

import (
	"fmt"
	"strings"
)

// effects says what a swept key does to each protocol: its last value against its first.
func (v view) effects() (sentences []string) {
	name := v.Focus[0]
	if len(v.points) < 2 || len(v.pairs) == 0 || v.overlaid || v.Tuned {
		return nil
	}
	g := v.grid()
	if _, ordered := magnitudes(g.along.Values); len(g.facets) > maxFacets || g.along.Key == "workload.rate" || !ordered && len(g.along.Values) > 2 {
		return nil
	}
	last := len(g.along.Values) - 1
	for row, facet := range g.facets {
		points := g.cells[row]
		var parts []string
		for protocol := range v.Protocols {
			c := compare(v.At(points[last], protocol), v.At(points[0], protocol), name)
			part := fmt.Sprintf("%s %s to %s", v.label(protocol), amount(c.B, name), amount(c.A, name))
			switch {
			case c.Ratio.Samples == 0 || c.A == 0 && c.B == 0:
				continue
			case c.Differs && c.A > 0 && c.B > 0:
				part += ", " + withInterval(c.Ratio)
			case !c.Differs && c.Ratio.HasInterval():
				part += ", no detectable change"
			}
			parts = append(parts, part)
		}
		change := fmt.Sprintf("%s goes from %s to %s", g.along.Key, g.along.Values[0], g.along.Values[last])
		if len(g.facets) > 1 {
			change += ", with " + g.title(facet)
		}
		if parts != nil {
			sentences = append(sentences, fmt.Sprintf("%s as %s: %s.", capitalize(column(name).Title), change, strings.Join(parts, "; ")))
		}
	}
	return sentences
}
