package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/reports"
)

type runFlags struct {
	outFlag
	setFlag
	worldFlags
	Shard  string `placeholder:"K/N" help:"Run only share K of N, for report to merge."`
	Resume bool   `help:"Finish the interrupted run in --out."`
	drawFlags
}

type compareCommand struct{ runFlags }

func (compareCommand) Help() string {
	return `Examples:

  quorumlab compare
  quorumlab compare --set nodes=5 --set network.delay=1ms`
}

func (c compareCommand) Run(s *session) error {
	var scenarios []*scenario.Scenario
	for _, name := range []string{"latency", "throughput", "batching", "leader-loss"} {
		// Not Load: a file of the same name must not stand in for the built-in.
		text, err := scenario.Builtin(name)
		if err != nil {
			return err
		}
		question, err := scenario.Parse(name, text, s.protocols, c.Set...)
		if err != nil {
			return err
		}
		scenarios = append(scenarios, question)
	}
	return c.run(s, "compare", scenarios...)
}

type runCommand struct {
	Scenario string `arg:"" help:"A YAML file, or a name from 'quorumlab list'."`
	runFlags
}

func (runCommand) Help() string {
	return `Examples:

  quorumlab run packet-loss
  quorumlab run mine.yaml --set batch.size=256 --out tuned
  quorumlab run latency --live --set hardware=ideal
  quorumlab run mine.yaml --shard 2/8 --out shard-2 --resume`
}

func (c runCommand) Run(s *session) error {
	loaded, err := scenario.Load(c.Scenario, s.protocols, c.Set...)
	if err != nil {
		return err
	}
	if _, err := loaded.Tuning(); err == nil {
		s.say("This runs the scenario as it stands. To search its tune block: %s", results.Shell("quorumlab", "tune", c.Scenario))
	}
	return c.run(s, loaded.Name, loaded)
}

func (f runFlags) run(s *session, name string, scenarios ...*scenario.Scenario) (err error) {
	options, err := f.worldFlags.options()
	if err == nil {
		options.Shard, err = parseShard(f.Shard)
	}
	if err != nil {
		return err
	}
	plan, err := bench.NewPlan(options, scenarios...)
	if err != nil {
		return err
	}
	folder, err := f.openFolder(plan, name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := cmp.Or(f.place(s, options.Live, folder.Dir), folder.Begin(plan.Results)); err != nil {
		return err
	}

	trials, span := plan.Remaining()
	span = cmp.Or(span.Round(time.Second), span)
	if options.Live != nil {
		s.say("%s: %s, one at a time, for about %v", name, english.Plural(trials, "live trial", ""), span)
	} else {
		s.say("%s: %s, %v of simulated time", name, english.Plural(trials, "trial", ""), span)
	}
	add, finish := s.progress(trials, "trials")
	stopped := plan.Run(s.ctx, func(scenario int, t results.Trial) error {
		add(1)
		return folder.Record(scenario, t)
	})
	finish()
	if stopped != nil && plan.Results.Trials() == 0 {
		return errors.Join(stopped, folder.Abandon())
	}
	if err := folder.Save(plan.Results); err != nil {
		return err
	}
	if stopped != nil {
		defer s.say("%d trials are saved. To finish, repeat the command with: %s", plan.Results.Trials(), results.Shell("--out", folder.Dir, "--resume"))
	}
	report, err := reports.New(plan.Results, f.drawFlags.options())
	if err == nil {
		err = s.present(report, folder)
	}
	return cmp.Or(err, stopped, safety(plan.Results))
}

func (f runFlags) openFolder(plan *bench.Plan, name string) (*results.Folder, error) {
	if !f.Resume {
		return results.Create(f.Out, name)
	}
	if f.Out == "" {
		return nil, errors.New("--resume needs --out, with the folder of the interrupted run")
	}
	folder, err := results.Reopen(f.Out)
	if err != nil {
		return nil, err
	}
	earlier, err := results.Load(f.Out)
	if errors.Is(err, fs.ErrNotExist) {
		// A job script can then use one command for its first start and for later ones.
		if err := folder.Close(); err != nil {
			return nil, err
		}
		return results.Create(f.Out, name)
	}
	if err == nil {
		err = plan.Resume(earlier)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// present draws a report into the folder, and then prints it.
func (s *session) present(report *reports.Report, folder *results.Folder) error {
	if err := cmp.Or(report.Write(folder), report.WriteText(s.Out)); err != nil {
		return err
	}
	s.print("Report: %s", filepath.Join(folder.Dir, "report.html"))
	return nil
}

func safety(set *results.Set) error {
	if count := set.Violations(); count > 0 {
		return failf("%d of %d trials violated safety", count, set.Trials())
	}
	return nil
}
