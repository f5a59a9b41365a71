package reports

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/digits"
	"github.com/quorumlab/quorumlab/internal/trial"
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

// assignStyles gives a label the same style in every report, unless another in this one has it.
func assignStyles(scenarios []*results.Scenario) map[string]figure.Style {
	styles := map[string]figure.Style{}
	var taken [figure.Styles]bool
	// A protocol under its own name chooses first.
	for _, ownName := range []bool{true, false} {
		for _, s := range scenarios {
			for _, p := range s.Protocols {
				if _, has := styles[p.Label]; has || ownName != (p.Label == p.Name) {
					continue
				}
				index := int(crc32.ChecksumIEEE([]byte(p.Label+styleSalt)) % 3)
				for tries := 0; taken[index] && tries < figure.Styles; tries++ {
					index = (index + 1) % figure.Styles
				}
				if len(styles) >= figure.Styles {
					index = len(styles) % figure.Styles
				}
				taken[index], styles[p.Label] = true, figure.Style{Index: index, Hollow: len(styles) >= figure.Styles}
			}
		}
	}
	return styles
}

// styleSalt happens to give the three built-in protocols the first three styles.
const styleSalt = "2"

// overlay lays a run over another of the same sweep. Each protocol is compared with itself.
func overlay(base, other view, baseName, otherName string) (view, bool) {
	joined := *other.Scenario
	joined.Protocols, joined.Trials, joined.Reference = nil, nil, nil
	joined.Name, joined.Question = fmt.Sprintf("%s, %s against %s", other.Name, otherName, baseName), ""
	v := view{Scenario: &joined, overlaid: true, origin: base.origin}
	if other.origin != base.origin {
		v.origin += " and " + strings.ToLower(other.origin)
	}
	points := map[string]int{}
	for _, point := range base.points {
		points[base.Describe(point)] = point
	}
	for i, p := range other.Protocols {
		j := slices.IndexFunc(base.Protocols, func(q results.Protocol) bool { return q.Label == p.Label })
		if j < 0 {
			continue
		}
		first := len(joined.Protocols)
		joined.Protocols = append(joined.Protocols, results.Protocol{Label: p.Label + " " + otherName}, results.Protocol{Label: p.Label + " " + baseName})
		v.styles = append(v.styles, other.styles[i], figure.Style{Index: other.styles[i].Index, Hollow: true})
		v.pairs = append(v.pairs, [2]int{first, first + 1})
		for _, point := range other.points {
			twin, ok := points[other.Describe(point)]
			for side, trials := range [][]results.Trial{other.At(point, i), base.At(twin, j)} {
				for k := 0; ok && k < len(trials); k++ {
					t := trials[k]
					t.Point, t.Protocol = point, first+side
					joined.Trials = append(joined.Trials, t)
				}
			}
		}
	}
	joined.Sort()
	joined.Planned = len(joined.Trials)
	v.findPoints()
	return v, len(joined.Trials) > 0
}

func (v view) label(protocol int) string { return v.Protocols[protocol].Label }

// has reports whether any trial has a figure for the column.
func (v view) has(column string) bool {
	return slices.ContainsFunc(v.Trials, func(t results.Trial) bool {
		_, ok := t.Metrics[column]
		return ok
	})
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

func column(name string) trial.Column {
	c, _ := trial.FindColumn(name)
	return c
}

// heading is a column's title with its unit.
func heading(name string) string {
	c := column(name)
	if c.Unit == "" {
		return c.Title
	}
	return c.Title + " (" + c.Unit + ")"
}

// amount is a figure with its unit.
func amount(v float64, name string) string {
	return strings.TrimSpace(figure.Short(v) + " " + column(name).Unit)
}

// withMargin is a mean with half the width of its interval.
func withMargin(e results.Estimate) string {
	if !e.HasInterval() || e.High == e.Value || math.IsNaN(e.Value) {
		return figure.Short(e.Value)
	}
	margin := digits.Round(e.High-e.Value, 2)
	if margin < e.Value/2000 {
		return figure.Short(e.Value) // below the digits shown
	}
	return figure.Short(e.Value) + " ±" + figure.Short(margin)
}

func capitalize(text string) string {
	if text == "" || text[0] > unicode.MaxASCII || strings.HasPrefix(text, "p5") || strings.HasPrefix(text, "p9") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
