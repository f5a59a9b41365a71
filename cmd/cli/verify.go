package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/bench/verify"
	"github.com/quorumlab/quorumlab/replog"
)

type verifyCommand struct {
	Seeds    int      `default:"1000" placeholder:"N" help:"How many seeds to try for each protocol (default 1000)."`
	Seed     uint64   `default:"1" placeholder:"FIRST" help:"The first seed (default 1)."`
	Protocol []string `placeholder:"P" help:"The protocols to try. The default is all."`
	outFlag
	setFlag
}

func (verifyCommand) Help() string {
	return `Examples:

  quorumlab verify
  quorumlab verify --protocol multipaxos --seeds 100000
  quorumlab verify --set multipaxos.commit_notice=piggyback`
}

func (c verifyCommand) Run(s *session) (err error) {
	protocols, err := c.choose(s.protocols)
	if err != nil {
		return err
	}
	if c.Seeds < 1 {
		return errors.New("--seeds must be at least 1")
	}
	if flagged, err := scenario.Parse("verify", "", s.protocols, c.Set...); err != nil {
		return err
	} else if len(flagged.Axes) > 0 {
		return errors.New("verify has no sweep; run it once for each value")
	}
	var folder *results.Folder
	for _, p := range protocols {
		add, finish := s.progress(c.Seeds, "seeds of "+p.Name)
		began := time.Now()
		sum, err := verify.Run(s.ctx, p, verify.Options{First: c.Seed, Count: c.Seeds, Sets: c.setsFor(p, s.protocols), Progress: func() { add(1) }})
		if finish(); err != nil {
			return err
		}
		s.say("%s took %v", p.Name, time.Since(began).Round(time.Millisecond))
		f := sum.Failure
		if f == nil {
			s.print("%s: %d seeds passed, with %d commands, %d elections, %d crashes, %d snapshots taken, %d restored and %d replacements",
				p.Name, sum.Seeds, sum.Operations, sum.Elections, sum.Crashes, sum.Snapshots, sum.Installs, sum.Replacements)
			continue
		}
		s.print("%s: seed %d FAILED: %s\n\n%s", p.Name, f.Seed, f.Problem, f.Scenario)
		if folder == nil {
			if folder, err = results.Create(c.Out, "verify"); err != nil {
				return err
			}
			defer func() { _ = folder.Close() }() // the failure matters more
		}
		name := fmt.Sprintf("failures/%s-%d.yaml", results.FileName(p.Name), f.Seed)
		if err := folder.WriteText(name, f.Scenario); err != nil {
			return err
		}
		s.print("Shrunk to %s. Replay: %s", english.Plural(f.Faults, "fault", ""), results.Shell("quorumlab", "run", filepath.Join(folder.Dir, name)))
		s.print("See its messages: %s", results.Shell("quorumlab", "explain", filepath.Join(folder.Dir, name)))
		again := []string{"quorumlab", "verify", "--protocol", p.Name, "--seed", fmt.Sprint(f.Seed), "--seeds", "1"}
		s.print("Check a fix: %s", results.Shell(results.WithSets(again, c.Set)...))
	}
	if folder != nil {
		return failf("verification failed")
	}
	return nil
}

// setsFor leaves out the keys of other protocols.
func (c verifyCommand) setsFor(own replog.Protocol, all []replog.Protocol) []string {
	return slices.DeleteFunc(slices.Clone(c.Set), func(set string) bool { return scenario.ForAnother(set, own, all) })
}

func (c verifyCommand) choose(all []replog.Protocol) (chosen []replog.Protocol, err error) {
	var names []string
	for _, p := range all {
		names = append(names, p.Name)
	}
	for _, name := range c.Protocol {
		at := slices.Index(names, strings.ToLower(name))
		if at < 0 {
			return nil, fmt.Errorf("--protocol %s is not valid; write one of %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, all[at])
	}
	if chosen == nil {
		return all, nil
	}
	return chosen, nil
}
