package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/bench/tune"
	"github.com/quorumlab/quorumlab/reports"
)

type tuneCommand struct {
	Scenario string `arg:"" help:"A YAML file with a tune block, or tune-batch or tune-backoff."`
	outFlag
	setFlag
	worldFlags
	drawFlags
}

func (tuneCommand) Help() string {
	return `Examples:

  quorumlab tune tune-batch --set network.delay=2ms --set 'tune.subject_to=p99_ms < 20'
  quorumlab tune tune-backoff --set tune.budget=200`
}

func (c tuneCommand) Run(s *session) (err error) {
	loaded, err := scenario.Load(c.Scenario, s.protocols, c.Set...)
	if err != nil {
		return err
	}
	tuning, err := loaded.Tuning()
	if err != nil {
		return err
	}
	options, err := c.worldFlags.options()
	if err != nil {
		return err
	}
	folder, err := results.Create(c.Out, loaded.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := c.place(s, options.Live, folder.Dir); err != nil {
		return err
	}
	searches := loaded.Points() * len(loaded.Contestants)
	s.say("%s: %s of %d settings, then the winners on fresh seeds", loaded.Name, english.Plural(searches, "search", "searches"), tuning.Budget)
	add, finish := s.progress(searches*tuning.Budget, "settings")
	outcome, err := tune.Run(s.ctx, loaded, tune.Options{Options: options, Progress: add})
	if finish(); err != nil {
		return err
	}
	if err := folder.Save(outcome.Results); err != nil {
		return err
	}
	report, err := reports.New(outcome.Results, c.drawFlags.options())
	if err != nil {
		return err
	}
	if err := errors.Join(s.present(report, folder), writeBest(s, folder, outcome)); err != nil || outcome.Met() {
		return err
	}
	return failf("no setting met the constraints in some searches, whose nearest miss is shown; loosen subject_to, or widen the search")
}

func writeBest(s *session, folder *results.Folder, outcome *tune.Outcome) error {
	record := outcome.Results.Scenarios[0]
	for point, best := range outcome.Best {
		name := "best.yaml"
		if len(record.Axes) > 0 {
			name = fmt.Sprintf("best/%d-%s.yaml", point+1, results.FileName(record.Describe(point)))
		}
		if best == "" {
			continue
		}
		if err := folder.WriteText(name, best); err != nil {
			return err
		}
		s.print("Best settings: %s", results.Shell("quorumlab", "run", filepath.Join(folder.Dir, name)))
	}
	return nil
}
