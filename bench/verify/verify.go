// Package verify hunts for safety and liveness faults in a protocol.
//
// Each seed draws a small cluster, tiny limits and a schedule of faults, as a scenario file. The
// faults end, at least a quorum is back, and every request must then be answered. Besides the
// check that every run gets, Porcupine judges the clients' history as a second opinion.
package verify

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/sim"
	"github.com/quorumlab/quorumlab/replog"
)

// Options choose the seeds.
type Options struct {
	First uint64
	Count int
	// Sets, of the form KEY=VALUE, overrule what the seeds draw.
	Sets []string
	// Progress, if not nil, is called after each seed, from any goroutine.
	Progress func()
}

// Summary is what the seeds that passed held, and the failure with the lowest seed, if any.
type Summary struct {
	Seeds, Operations                                     int
	Elections, Crashes, Snapshots, Installs, Replacements int
	Failure                                               *Failure
}

// Failure is a seed that found a fault.
type Failure struct {
	Seed    uint64
	Problem string
	// Scenario is a file that replays it, shrunk to the Faults that matter.
	Scenario string
	Faults   int
}

// Run tries seeds on all cores, and stops at a failure.
func Run(ctx context.Context, protocol replog.Protocol, options Options) (Summary, error) {
	abilities, err := protocol.Probe(protocol.DefaultConfig(1, 3))
	if err != nil {
		return Summary{}, err
	}
	var mu sync.Mutex
	var sum Summary
	// Seeds go in blocks, all of which finish, so that the lowest failing seed is the one found.
	const block = 256
	for done := 0; done < options.Count && sum.Failure == nil && err == nil; done += block {
		err = bench.Options{}.Each(ctx, min(block, options.Count-done), func(ctx context.Context, i int) error {
			seed := options.First + uint64(done+i)
			held, problem, err := try(ctx, protocol, draw(protocol, abilities, seed), options.Sets)
			if err != nil {
				return fmt.Errorf("seed %d: %w", seed, err)
			}
			mu.Lock()
			defer mu.Unlock()
			if problem == "" {
				sum.add(held)
			} else if sum.Failure == nil || seed < sum.Failure.Seed {
				sum.Failure = &Failure{Seed: seed, Problem: problem}
			}
			if options.Progress != nil {
				options.Progress()
			}
			return nil
		})
	}
	if f := sum.Failure; f != nil && err == nil {
		err = shrink(ctx, protocol, draw(protocol, abilities, f.Seed), options.Sets, f)
	}
	return sum, err
}

func (s *Summary) add(other Summary) {
	s.Seeds += other.Seeds
	s.Operations += other.Operations
	s.Elections += other.Elections
	s.Crashes += other.Crashes
	s.Snapshots += other.Snapshots
	s.Installs += other.Installs
	s.Replacements += other.Replacements
}

// try runs one schedule, and returns what it held and what went wrong.
func try(ctx context.Context, protocol replog.Protocol, plan schedule, sets []string) (held Summary, problem string, err error) {
	s, err := scenario.Parse("verify.yaml", plan.String(), []replog.Protocol{protocol}, sets...)
	if err != nil {
		return held, "", err
	}
	setting, err := s.Resolve(0, s.Contestants[0])
	if err != nil {
		return held, "", err
	}
	spec, clients := setting.Spec(1), &history{}
	spec.Watcher = clients
	outcome, err := sim.Run(ctx, spec, nil)
	switch unanswered := outcome.Metrics["unfinished"]; {
	case err != nil:
	case outcome.Violation != "":
		problem = outcome.Violation
	case unanswered > 0:
		problem = fmt.Sprintf("no progress: %.0f requests were unanswered %v after the faults ended", unanswered, spec.Drain)
	case outcome.Totals.Replacing:
		problem = fmt.Sprintf("no progress: a replacement was unfinished %v after the faults ended", spec.Drain)
	default:
		problem = clients.judge()
	}
	t := outcome.Totals
	return Summary{1, len(clients.operations), t.Elections, t.Crashes, t.Snapshots, t.Installs, t.Replacements, nil}, problem, err
}

// shrink removes faults for as long as the schedule still fails.
func shrink(ctx context.Context, protocol replog.Protocol, plan schedule, sets []string, f *Failure) error {
	for removed := true; removed; {
		removed = false
		for i := len(plan.faults) - 1; i >= 0; i-- {
			smaller := plan
			smaller.faults = slices.Delete(slices.Clone(plan.faults), i, i+1)
			if _, problem, err := try(ctx, protocol, smaller, sets); err == nil && problem != "" {
				plan, f.Problem, removed = smaller, problem, true
			}
		}
	}
	s, err := scenario.Parse("verify.yaml", fmt.Sprintf("question: %q\nfocus: [unfinished, downtime_ms]\n%v", "Does this still happen: "+f.Problem+"?", plan), []replog.Protocol{protocol}, sets...)
	if err == nil {
		f.Scenario, f.Faults = s.YAML(), len(plan.faults)
	}
	return err
}
