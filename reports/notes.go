package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

// given lists what all protocols and points were told, as a result means little without it.
func (v view) given() string {
	const longest = 200
	var parts []string
	for _, e := range v.Protocols[0].Settings {
		swept := slices.ContainsFunc(v.Axes, func(a scenario.Axis) bool {
			return len(a.Values) > 1 && (strings.HasPrefix(a.Key+".", e.Key+".") || strings.HasPrefix(e.Key, a.Key+"."))
		})
		own := slices.ContainsFunc(v.Protocols, func(p results.Protocol) bool { return !slices.Contains(p.Settings, e) })
		if (e.Stated || e.Key == "hardware" || e.Key == "nodes") && !swept && !own && e.Key != "trials" && len(e.Value) <= longest {
			parts = append(parts, e.Key+"="+e.Value)
		}
	}
	lead := "With "
	if slices.ContainsFunc(v.Axes, func(a scenario.Axis) bool { return a.Key == "case" && len(a.Values) > 1 }) {
		lead = "The first case has "
	}
	if parts == nil {
		return ""
	}
	return lead + strings.Join(parts, "; ") + "."
}

func (v view) notes() (notes []string) {
	// A bound from less than a minute is too loose to be worth a line.
	if !slices.Contains(v.Focus, falseElections) {
		notes = v.calm(time.Minute)
	}
	if v.Mode == results.Live && v.Source != "" {
		return append(notes, v.liveNotes()...)
	}
	return notes
}

func (v view) liveNotes() []string {
	notes := []string{"Live: the disk and cpu prices do not apply, as the real ones were paid. The network model shaped the real links."}
	var late []string
	advice := ""
	for _, name := range []string{"emulator_late_ms", "generator_late_ms"} {
		if values := results.Column(v.Trials, name); len(values) > 0 {
			if results.Quantile(values, 0.5) > results.Quantile(results.Column(v.Trials, "p50_ms"), 0.5)/2 {
				advice = " That is over half the median latency, so the tails say much about this machine: lower the load, or use a quieter one."
			}
			late = append(late, fmt.Sprintf("%s: %s in the median trial, %s in the worst", column(name).Title, amount(results.Quantile(values, 0.5), name), amount(slices.Max(values), name)))
		}
	}
	if late != nil {
		notes = append(notes, strings.Join(late, "; ")+"."+advice)
	}
	return notes
}
