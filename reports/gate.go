package reports

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
)

// Gate is a condition that makes a run count as a regression.
type Gate struct {
	text, column string
	above        bool
	// limit is a change against the baseline if relative, and otherwise a figure.
	limit    float64
	relative bool
}

var gateSyntax = regexp.MustCompile(`^\s*(\S+?)\s*([<>])=?\s*([+-]?[\d.]+)\s*(%?)\s*$`)

// ParseGate reads "p99_ms > +5%", "throughput_ops < -5%" or, without a baseline, "p99_ms > 10".
func ParseGate(text string) (Gate, error) {
	parts := gateSyntax.FindStringSubmatch(text)
	var limit float64
	err := errors.New("it does not fit the form")
	if parts != nil {
		limit, err = strconv.ParseFloat(parts[3], 64)
	}
	if err != nil {
		return Gate{}, fmt.Errorf("--fail-if %q is not valid; write a column and a change or a figure, such as 'p99_ms > +5%%' or 'throughput_ops < 1000'", text)
	}
	g := Gate{text, results.BenchColumn(parts[1]), parts[2] == ">", limit, parts[4] != ""}
	if g.relative && !g.above && limit > 0 {
		return g, fmt.Errorf("--fail-if %q would fail an unchanged run; for a drop, write -%s%%", text, strings.TrimPrefix(parts[3], "+"))
	}
	return g, nil
}

func (g Gate) exceeded(v float64) bool { return g.above && v > g.limit || !g.above && v < g.limit }

// Regressions returns a sentence for each place where a gate fails. A change must also be
// detectable, where there are enough trials to tell, so that noise does not fail a build.
func (r *Report) Regressions(g Gate) (sentences []string, err error) {
	if g.relative && r.options.Baseline == nil {
		return nil, fmt.Errorf("--fail-if %q is a change, so it needs --baseline", g.text)
	}
	judged := 0
	for _, v := range r.views {
		fail := func(point, protocol int, why string) {
			sentences = append(sentences, fmt.Sprintf("Regression (%s) in %s, %s: %s.", g.text, v.Name, v.row(point, protocol), why))
		}
		v.each(func(point, protocol int, trials []results.Trial) {
			if mean := results.Mean(trials, g.column); !g.relative && !v.overlaid && mean.Samples > 0 {
				if judged++; g.exceeded(mean.Value) {
					fail(point, protocol, amount(mean.Value, g.column))
				}
			}
			if !g.relative || !v.gated || protocol%2 != 0 {
				return
			}
			pair := v.pairs[protocol/2]
			if c := v.compare(point, g.column, pair); !math.IsNaN(c.Ratio.Value) {
				if judged++; g.exceeded(100*(c.Ratio.Value-1)) && (c.Differs || !c.Ratio.HasInterval()) {
					fail(point, protocol, v.verdict(c, g.column, pair))
				}
			}
		})
	}
	if judged == 0 {
		return nil, fmt.Errorf("--fail-if %q: these results have no figure for %s; use a column of runs.csv", g.text, g.column)
	}
	return sentences, nil
}
