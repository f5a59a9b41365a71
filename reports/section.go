package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// section is all that is said of one scenario. The page's template reads it.
type section struct {
	ID, Name, Question, Origin string
	// Given is the settings that the scenario states.
	Given                    string
	Findings, Reasons, Notes []string
	Tables, Work             []*table
	Settings                 *table
	Figures                  []*drawing
	Safety                   string
	Commands                 []command
}

type command struct{ Purpose, Text string }

// drawing is a figure with its SVG, once that has been drawn.
type drawing struct {
	*figure.Figure
	svg []byte
}

func (v view) section() (*section, error) {
	s := &section{
		ID: v.file, Name: v.Name, Question: v.Question, Origin: v.origin, Findings: v.findings(),
		Tables: present(v.mainTable(), v.partsTable(), v.failoverTable()),
	}
	if !v.overlaid {
		s.Given = v.given()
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
	source := fmt.Sprintf("%s; %s, %s.", v.origin, v.Name, english.Plural(len(v.At(v.points[0], 0)), "trial", ""))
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

func (v view) safety() string {
	failed := (&results.Set{Scenarios: []*results.Scenario{v.Scenario}}).Violations()
	switch {
	case v.Source == "" || len(v.Trials) == 0:
		return ""
	case failed > 0:
		return fmt.Sprintf("Safety: violated in %d of %s. Those feed no figure.", failed, english.Plural(len(v.Trials), "trial", ""))
	}
	return fmt.Sprintf("Safety: ok in %s. The replicas agreed, each write took effect once, none was lost, and no read was stale.", english.Plural(len(v.Trials), "trial", ""))
}

func (v view) commands() []command {
	if v.Source == "" {
		return nil
	}
	commands := []command{{"Reproduce it", v.Command("run")}}
	name := v.Focus[0]
	trials := having(v.Trials, name)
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
