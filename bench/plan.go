// Package bench runs scenarios. It turns them into paired trials, runs those on all cores, and
// returns the results. Its tests are the project's go test -bench benchmarks.
package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/live"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
)

// Options say where trials run, and which.
type Options struct {
	// Live, if not nil, runs trials on real processes, one at a time. The program must then be
	// built on cli.Main, as it is started again for each node.
	Live *LiveOptions
	// Shard, if not nil, runs only that share of the trials.
	Shard *results.Shard
}

// LiveOptions say where the nodes of a live run are.
type LiveOptions = live.Options

// Plan is the checked trials of some scenarios, with the results so far.
type Plan struct {
	Results *results.Set
	options Options
	jobs    []job
}

type job struct {
	scenario int
	key      results.Key
	setting  *scenario.Setting
}

// MaxTrials bounds a plan, whose results are held in memory.
const MaxTrials = 1_000_000

// NewPlan resolves every point of the scenarios, so that bad input shows before anything runs.
func NewPlan(options Options, scenarios ...*scenario.Scenario) (*Plan, error) {
	p := &Plan{options: options, Results: &results.Set{Format: results.Format, Versions: Versions(), Shard: options.Shard}}
	pairs := 0
	for _, s := range scenarios {
		if err := p.add(s, &pairs); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// NewRecord returns the outline of a scenario's results, without protocols or trials.
func (o Options) NewRecord(s *scenario.Scenario) *results.Scenario {
	return &results.Scenario{
		Name: s.Name, Question: s.Question, Mode: o.mode(), Source: s.Source, Sets: s.Sets, YAML: s.YAML(),
		Focus: s.Focus, Axes: s.Axes, Reference: s.Reference,
	}
}

// add counts pairs over all scenarios. A shard takes whole pairs, in turn.
func (p *Plan) add(s *scenario.Scenario, pairs *int) error {
	record := p.options.NewRecord(s)
	for point := range s.Points() {
		settings, trials, err := p.resolve(s, point)
		if err != nil {
			return err
		}
		if point == 0 {
			describe(record, s, settings)
		}
		if total := (*pairs + trials*(s.Points()-point)) * len(settings); total > MaxTrials*p.shards() {
			return &scenario.Error{Place: scenario.Place{File: s.Source}, Key: "trials", Problem: fmt.Sprintf(
				"the sweep needs about %d trials, and the limit is 1,000,000 in one run; lower trials, sweep less, or use --shard", total)}
		}
		// Protocols take turns, also at going first, so that a live machine's moods hit them alike.
		for number := 1; number <= trials; number, *pairs = number+1, *pairs+1 {
			for turn := range settings {
				protocol := (turn + number - 1) % len(settings)
				if setting := settings[protocol]; number <= setting.Trials && (p.options.Shard == nil || *pairs%p.shards() == p.options.Shard.Index-1) {
					p.jobs = append(p.jobs, job{len(p.Results.Scenarios), results.Key{Point: point, Protocol: protocol, Number: number}, setting})
					record.Planned++
				}
			}
		}
	}
	record.Fingerprint = s.Fingerprint()
	p.Results.Scenarios = append(p.Results.Scenarios, record)
	return nil
}

func (p *Plan) resolve(s *scenario.Scenario, point int) (settings []*scenario.Setting, trials int, err error) {
	for _, c := range s.Contestants {
		setting, err := p.options.Resolve(s, point, c)
		if err != nil {
			return nil, 0, err
		}
		settings, trials = append(settings, setting), max(trials, setting.Trials)
	}
	return settings, trials, nil
}

func (p *Plan) shards() int {
	if p.options.Shard == nil {
		return 1
	}
	return p.options.Shard.Count
}

// Resolve is Scenario.Resolve, and also refuses a setting that cannot run here.
func (o Options) Resolve(s *scenario.Scenario, point int, c scenario.Contestant) (*scenario.Setting, error) {
	setting, err := s.Resolve(point, c)
	if err == nil {
		_, err = o.need(setting)
	}
	if err == nil && o.Live != nil {
		err = o.Live.Check(setting.Spec(1))
	}
	if err != nil {
		return nil, err
	}
	return setting, nil
}

func (o Options) mode() results.Mode {
	if o.Live != nil {
		return results.Live
	}
	return results.Simulated
}

func describe(record *results.Scenario, s *scenario.Scenario, settings []*scenario.Setting) {
	for i, c := range s.Contestants {
		record.Protocols = append(record.Protocols, results.Protocol{Label: c.Label, Name: c.Protocol.Name, Settings: settings[i].Effective()})
	}
	if len(record.Focus) == 0 {
		record.Focus = defaultFocus(settings[0].Spec(1), s.Axes)
	}
}

func defaultFocus(spec *trial.Spec, axes []scenario.Axis) []string {
	switch {
	case slices.ContainsFunc(spec.Faults, func(f netem.Fault) bool { return f.Kind != netem.Set }):
		return []string{"downtime_ms", "p99_ms"}
	case spec.Workload.Clients > 0 || slices.ContainsFunc(axes, func(a scenario.Axis) bool { return a.Key == "workload.rate" }):
		return []string{"throughput_ops", "p99_ms"}
	default:
		return []string{"p50_ms", "p99_ms"}
	}
}

// Resume takes over the trials that an earlier run of the same plan finished.
func (p *Plan) Resume(earlier *results.Set) error {
	why := p.Results.Mismatch(earlier)
	if a, b := p.Results.Shard, earlier.Shard; (a == nil) != (b == nil) || a != nil && *a != *b {
		why = "another shard"
	}
	if why != "" {
		return fmt.Errorf("cannot resume: the folder is from %s; repeat the first command exactly, or choose another --out", why)
	}
	done := map[job]bool{}
	for i, s := range earlier.Scenarios {
		p.Results.Scenarios[i].Trials = s.Trials
		for _, t := range s.Trials {
			done[job{scenario: i, key: t.Key}] = true
		}
	}
	p.jobs = slices.DeleteFunc(p.jobs, func(j job) bool { return done[job{scenario: j.scenario, key: j.key}] })
	return nil
}

// Remaining returns how many trials are left to run, and the time that they span.
func (p *Plan) Remaining() (trials int, span time.Duration) {
	for _, j := range p.jobs {
		spec := j.setting.Spec(1)
		span += min(spec.Warmup+spec.Duration, math.MaxInt64-span)
	}
	return len(p.jobs), span
}
