package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports"
)

type reportCommand struct {
	Inputs   []string `arg:"" optional:"" name:"input" help:"Result folders, or files of go test -bench output. Without any, or with -, it reads a pipe."`
	Baseline []string `placeholder:"OLD" sep:"none" help:"Earlier results of either kind, to compare with."`
	FailIf   []string `placeholder:"CONDITION" sep:"none" help:"Exit with 1 on a detectable change such as 'p99_ms > +5%', or on a figure such as 'p99_ms > 10'. Repeatable."`
	Partial  bool     `help:"Draw what there is, though shards are missing."`
	outFlag
	drawFlags
}

func (reportCommand) Help() string {
	return `Examples:

  quorumlab report old-run --pdf --width column
  quorumlab report shard-* --out merged
  go test -run '^$' -bench . -count 6 ./bench | quorumlab report -
  quorumlab report new-run --baseline old-run --fail-if 'p99_ms > +5%'`
}

func (c reportCommand) Run(s *session) (err error) {
	if len(c.Inputs) == 0 {
		if file, ok := s.In.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return errors.New("report needs a result folder or a file, or benchmark output from a pipe")
		}
		c.Inputs = []string{"-"}
	}
	set, err := c.read(s, c.Inputs)
	options := c.options()
	if err == nil && len(c.Baseline) > 0 {
		options.Baseline, err = c.read(s, c.Baseline)
	}
	if err != nil {
		return err
	}
	report, err := reports.New(set, options)
	if err != nil {
		return err
	}
	regressions, err := c.judge(report)
	if err != nil {
		return err
	}
	folder, err := c.openFolder(set)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := s.present(report, folder); err != nil {
		return err
	}
	for _, sentence := range regressions {
		s.print("%s", sentence)
		err = failf("regressions: %d", len(regressions))
	}
	return cmp.Or(safety(set), err)
}

func (c reportCommand) judge(report *reports.Report) (regressions []string, err error) {
	for _, condition := range c.FailIf {
		gate, err := reports.ParseGate(condition)
		if err != nil {
			return nil, err
		}
		failures, err := report.Regressions(gate)
		if err != nil {
			return nil, err
		}
		regressions = append(regressions, failures...)
	}
	return regressions, nil
}

// openFolder saves the merged data in a new folder. A lone input may be drawn again in place, which
// leaves its data alone.
func (c reportCommand) openFolder(set *results.Set) (*results.Folder, error) {
	in, _ := os.Stat(c.Inputs[0])
	if out, err := os.Stat(c.Out); err == nil && len(c.Inputs) == 1 && in != nil && os.SameFile(in, out) {
		return results.Reopen(c.Out)
	}
	folder, err := results.Create(c.Out, "report")
	if err != nil {
		return nil, err
	}
	if err := folder.Save(set); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

func (c reportCommand) read(s *session, names []string) (*results.Set, error) {
	var inputs []results.Input
	for _, name := range names {
		set, err := readInput(s, name)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, results.Input{Name: name, Set: set})
	}
	set, err := results.Merge(inputs)
	switch {
	case !errors.Is(err, results.ErrIncomplete):
		return set, err
	case !c.Partial:
		return nil, fmt.Errorf("%w; add them, or draw the rest with --partial", err)
	}
	s.say("warning: %v", err)
	return set, nil
}

func readInput(s *session, name string) (*results.Set, error) {
	if name == "-" {
		return results.ReadBench(s.In, "standard input")
	}
	if filepath.Base(name) == "results.json" {
		name = filepath.Dir(name)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return results.Load(name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w; give a result folder, or the output of go test -bench", err)
	}
	defer func() { _ = file.Close() }()
	return results.ReadBench(file, name)
}
