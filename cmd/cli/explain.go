package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/quorumlab/quorumlab/bench/explain"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/replog/trace"
	"github.com/quorumlab/quorumlab/reports/sequence"
)

type explainCommand struct {
	Scenario string         `arg:"" help:"A scenario, or a textbook case from 'quorumlab list'."`
	Trial    int            `default:"1" help:"Which trial."`
	At       *time.Duration `placeholder:"TIME" help:"Where to look, from the end of the warm-up. The default is the first fault."`
	Events   int            `default:"160" help:"How many events to draw."`
	outFlag
	setFlag
}

func (explainCommand) Help() string {
	return `Examples:

  quorumlab explain leader-loss
  quorumlab explain batching --set batch.size=8 --at 50ms --events 60
  quorumlab explain paxos-adopt`
}

func (c explainCommand) Run(s *session) (err error) {
	traces, violated, err := c.record(s)
	if err != nil {
		return err
	}
	folder, err := results.Create(c.Out, "explain")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	err = cmp.Or(
		folder.Write("explain.svg", func(w io.Writer) error { return sequence.WriteSVG(w, traces) }),
		folder.Write("explain.txt", func(w io.Writer) error { return sequence.WriteText(io.MultiWriter(w, s.Out), traces) }))
	if err != nil {
		return err
	}
	if s.print("Diagram: %s", filepath.Join(folder.Dir, "explain.svg")); violated {
		return failf("the trial violated safety")
	}
	return nil
}

func (c explainCommand) record(s *session) (traces []trace.Trace, violated bool, err error) {
	if script, ok := textbookCase(c.Scenario); ok {
		if len(c.Set) > 0 {
			return nil, false, errors.New("a textbook case is a fixed script; remove --set")
		}
		played, err := script.Play(s.protocols)
		return []trace.Trace{played}, false, err
	}
	if c.Trial < 1 || c.Events < 1 || c.Events > 100_000 {
		return nil, false, errors.New("--trial counts from 1, and --events is from 1 to 100,000")
	}
	loaded, err := scenario.Load(c.Scenario, s.protocols, c.Set...)
	if err != nil {
		return nil, false, err
	}
	if loaded.Points() > 1 {
		s.say("This is the sweep's first point, %s. Choose another with --set.", (&results.Scenario{Axes: loaded.Axes}).Describe(0))
	}
	return explain.Trial(s.ctx, loaded, explain.Options{Trial: c.Trial, At: c.At, Events: c.Events})
}
