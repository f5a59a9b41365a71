package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/live"
	"github.com/quorumlab/quorumlab/internal/sim"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// Run simulates scenarios and returns their results.
func Run(ctx context.Context, scenarios ...*scenario.Scenario) (*results.Set, error) {
	plan, err := NewPlan(Options{}, scenarios...)
	if err != nil {
		return nil, err
	}
	return plan.Results, plan.Run(ctx, nil)
}

// Run runs the remaining trials, and calls finished, which may be nil, for each in turn.
// After an error or a cancellation, Results still holds those that finished.
func (p *Plan) Run(ctx context.Context, finished func(scenario int, t results.Trial) error) error {
	var mu sync.Mutex
	err := p.options.Each(ctx, len(p.jobs), func(ctx context.Context, i int) error {
		j := p.jobs[i]
		s := p.Results.Scenarios[j.scenario]
		t, err := p.options.RunTrial(ctx, j.setting, j.key.Number)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", s.Source, s.Protocols[j.key.Protocol].Label, err)
		}
		t.Key = j.key
		mu.Lock()
		defer mu.Unlock()
		s.Trials = append(s.Trials, t)
		if finished == nil {
			return nil
		}
		return finished(j.scenario, t)
	})
	for _, s := range p.Results.Scenarios {
		s.Sort()
	}
	return err
}

// Each calls do for 0 to n-1 until one fails: one call on each core, or one at a time if live.
func (o Options) Each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if o.Live != nil {
		group.SetLimit(1)
	}
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return do(inner, i)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// RunTrial runs trial number n, from 1, of a setting.
func (o Options) RunTrial(ctx context.Context, setting *scenario.Setting, n int) (results.Trial, error) {
	release, err := o.reserve(ctx, setting)
	if err != nil {
		return results.Trial{}, err
	}
	defer release()
	spec := setting.Spec(n)
	spec.Timeline = n == 1 && (len(spec.Faults) > 0 || spec.Workload.RampTo != nil || spec.Workload.Trace != nil)
	var outcome trial.Outcome
	if o.Live != nil {
		outcome, err = live.Run(ctx, spec, *o.Live)
	} else {
		outcome, err = sim.Run(ctx, spec, nil)
	}
	if err != nil {
		return results.Trial{}, err
	}
	t := results.Trial{
		Key: results.Key{Number: n}, Seed: spec.Seed, Window: spec.Duration, Metrics: outcome.Metrics, Recovered: outcome.Recovered,
		Bottleneck: outcome.Bottleneck, Violation: outcome.Violation, Timeline: outcome.Timeline, Latency: map[string]string{},
	}
	if t.Timeline != nil {
		t.Faults = outcome.Faults
	}
	for name, histogram := range outcome.Latency {
		encoded, err := histogram.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
		if err != nil {
			return t, err
		}
		t.Latency[name] = string(encoded)
	}
	return t, nil
}
