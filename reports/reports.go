// Package reports turns results into findings, tables, plots and a web page. It runs nothing.
package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// Options say how to draw.
type Options struct {
	// PDF adds that format to SVG and PNG.
	PDF bool
	// Size defaults to figure.Page.
	Size figure.Size
	// Baseline, if not nil, is an earlier run to compare with.
	Baseline *results.Set
}

// Report is results, ready to present.
type Report struct {
	set      *results.Set
	options  Options
	views    []view
	sections []*section
}

// section is all that is said of one scenario. The page's template reads it.
type section struct {
	ID, Name, Question, Origin string
	Findings, Reasons, Notes   []string
	Tables, Work               []*table
	Settings                   *table
	Figures                    []*drawing
	Safety                     string
	Commands                   []command
}

type command struct{ Purpose, Text string }

// drawing is a figure with its SVG, once that has been drawn.
type drawing struct {
	*figure.Figure
	svg []byte
}

// New prepares a report.
func New(set *results.Set, options Options) (*Report, error) {
	r := &Report{set: set, options: options}
	all := set.Scenarios
	if options.Baseline != nil {
		all = slices.Concat(all, options.Baseline.Scenarios)
	}
	styles := assignStyles(all)
	for _, s := range set.Scenarios {
		r.views = append(r.views, newView(s, styles))
	}
	if err := r.addOverlays(styles); err != nil {
		return nil, err
	}
	if len(set.Searches) > 0 {
		r.sections = append(r.sections, searchSection(set.Searches, styles, r.views[0].origin))
	}
	for i := range r.views {
		v := &r.views[i]
		v.file = results.FileName(v.Name)
		for n := 2; slices.ContainsFunc(r.sections, func(s *section) bool { return s.ID == v.file }); n++ {
			v.file = fmt.Sprint(results.FileName(v.Name), "-", n)
		}
		s, err := v.section()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		r.sections = append(r.sections, s)
	}
	return r, nil
}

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

func (v view) section() (*section, error) {
	s := &section{
		ID: v.file, Name: v.Name, Question: v.Question, Origin: v.origin, Findings: v.findings(),
		Tables: present(v.mainTable(), v.partsTable(), v.failoverTable()),
	}
	if !v.overlaid {
		s.Reasons, s.Work, s.Settings, s.Safety, s.Commands, s.Notes = v.reasons(), v.workTables(), v.settingsTable(), v.safety(), v.commands(), v.notes()
	}
	if len(v.points) == 0 {
		return s, nil
	}
	percentiles, err := v.percentileFigure()
	if err != nil {
		return nil, err
	}
	figures := []*figure.Figure{v.sweepFigure(), percentiles, v.failoverFigure(), v.phasesFigure(), v.timelineFigure()}
	if len(v.points) == 1 {
		figures = append(figures[1:], figures[0]) // distributions say more than two dots
		if v.hasFaults() {
			figures = slices.Concat(figures[1:4], figures[:1], figures[4:])
		}
	}
	source := fmt.Sprintf("%s; %s, %s.", v.origin, v.Name, plural(len(v.At(v.points[0], 0)), "trial"))
	if again := v.Command("run"); again != "" && !v.overlaid {
		source += " " + again
	}
	s.add(source, figures...)
	return s, nil
}

func (s *section) add(source string, figures ...*figure.Figure) {
	for _, f := range figures {
		if f != nil && len(f.Panels) > 0 {
			f.Name, f.Source = s.ID+"-"+f.Name, source
			s.Figures = append(s.Figures, &drawing{Figure: f})
		}
	}
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (v view) safety() string {
	failed := (&results.Set{Scenarios: []*results.Scenario{v.Scenario}}).Violations()
	switch {
	case v.Source == "" || len(v.Trials) == 0:
		return ""
	case failed > 0:
		return fmt.Sprintf("%d of %s violated safety, and feed no figure.", failed, plural(len(v.Trials), "trial"))
	}
	return fmt.Sprintf("Safety: ok in %s. The replicas agreed, each write took effect once, none was lost, and no read was stale.", plural(len(v.Trials), "trial"))
}

func (v view) notes() (notes []string) {
	if !slices.Contains(v.Focus, falseElections) {
		notes = v.calm()
	}
	if v.Mode != results.Live || v.Source == "" {
		return notes
	}
	notes = append(notes, "Live: the disk and cpu prices do not apply, as the real ones were paid. The network model shaped the real links.")
	var late []string
	for _, name := range []string{"emulator_late_ms", "generator_late_ms"} {
		if values := results.Column(v.Trials, name); len(values) > 0 {
			late = append(late, fmt.Sprintf("%s: %s in the median trial, %s in the worst", column(name).Title, amount(results.Quantile(values, 0.5), name), amount(slices.Max(values), name)))
		}
	}
	if late != nil {
		notes = append(notes, strings.Join(late, "; ")+".")
	}
	return notes
}

func (v view) commands() []command {
	if v.Source == "" {
		return nil
	}
	commands := []command{{"Reproduce it", v.Command("run")}}
	name := v.Focus[0]
	trials := slices.DeleteFunc(slices.Clone(v.Trials), func(t results.Trial) bool {
		_, has := t.Metrics[name]
		return !has
	})
	if len(trials) == 0 || v.Tuned {
		return commands
	}
	worst := slices.MaxFunc(trials, func(a, b results.Trial) int {
		if column(name).MoreIsBetter {
			a, b = b, a
		}
		return cmp.Compare(a.Metrics[name], b.Metrics[name])
	})
	purpose := fmt.Sprintf("Explain the worst trial (%s, %s %s)", v.row(worst.Point, worst.Protocol), column(name).Title, amount(worst.Metrics[name], name))
	if v.Mode == results.Live {
		purpose += ", as the simulator plays its seed"
	}
	return append(commands, command{purpose, v.Replay("explain", worst)})
}
