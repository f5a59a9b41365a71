package reports

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// addOverlays puts first the comparisons with a baseline, and those of simulation with reality.
func (r *Report) addOverlays(styles map[string]figure.Style) error {
	var overlays []view
	for _, v := range r.views {
		for i := 0; r.options.Baseline != nil && i < len(r.options.Baseline.Scenarios); i++ {
			// Two lone scenarios are meant to be compared, whatever their files are called.
			old, lone := r.options.Baseline.Scenarios[i], len(r.views) == 1 && len(r.options.Baseline.Scenarios) == 1
			if joined, ok := overlay(newView(old, styles), v, before, after); ok && (lone || old.Name == v.Name && old.Mode == v.Mode) {
				joined.gated = true
				overlays = append(overlays, joined)
			}
		}
	}
	if r.options.Baseline != nil && len(overlays) == 0 {
		return errors.New("the baseline has no scenario, protocol and point in common with these results; give one from the same benchmarks")
	}
	for _, live := range r.views {
		for _, simulated := range r.views {
			if live.Name != simulated.Name || live.Mode != results.Live || simulated.Mode != results.Simulated {
				continue
			}
			if joined, ok := overlay(live, simulated, "live", "simulated"); ok {
				overlays = append(overlays, joined)
			}
		}
	}
	r.views = append(overlays, r.views...)
	return nil
}

const before, after = "before", "after"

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
