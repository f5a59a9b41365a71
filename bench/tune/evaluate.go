package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/sim"
)

// evaluate returns the loss at each place. Settings that were tried before cost no budget.
func (s *search) evaluate(ctx context.Context, places [][]float64) (losses []float64, err error) {
	incumbent := score{miss: math.Inf(1)}
	if len(s.tried) > 0 {
		incumbent = s.best().score
	}
	known, batch := len(s.tried), make([]*candidate, len(places))
	for i, place := range places {
		batch[i] = s.admit(place)
	}
	fresh := s.tried[known:]
	if err := s.runTrials(ctx, fresh, func(c *candidate) int { return (c.setting.Trials + 3) / 4 }); err != nil {
		return nil, err
	}
	for _, c := range fresh {
		if known == 0 && c.loss(s.Maximize) < incumbent.loss(s.Maximize) {
			incumbent = c.score
		}
	}
	promising := slices.DeleteFunc(slices.Clone(fresh), func(c *candidate) bool { return c.hopeless(incumbent, s.Maximize) })
	if err := s.runTrials(ctx, promising, func(c *candidate) int { return c.setting.Trials }); err != nil {
		return nil, err
	}
	if s.options.Progress != nil {
		s.options.Progress(len(fresh))
	}
	for i, c := range batch {
		// A place outside the cube ranks just behind its nearest one inside.
		loss := c.guide(s.Maximize, s.penalty)
		for _, x := range places[i] {
			loss += 0.05 * math.Abs(x-min(1, max(0, x)))
		}
		losses = append(losses, loss)
	}
	return losses, nil
}

// admit returns the candidate at a place. Past the budget, a new one stays untried.
func (s *search) admit(place []float64) *candidate {
	c := &candidate{score: score{objective: math.NaN(), miss: 10 * noFigure}}
	for _, x := range place {
		c.places = append(c.places, min(1, max(0, x)))
	}
	c.values = s.valuesAt(c.places)
	name := strings.Join(c.values, "\n")
	if earlier := s.seen[name]; earlier != nil || len(s.tried) >= s.Budget {
		return cmp.Or(earlier, c)
	}
	var err error
	c.setting, err = s.resolve(s.entrant(c.values))
	// A lack of memory is the reason to give, as it makes the answer depend on the machine.
	if s.invalid == nil || errors.Is(err, scenario.ErrMemory) {
		s.invalid = err
	}
	s.seen[name], s.tried = c, append(s.tried, c)
	return c
}

// runTrials brings the valid candidates up to a number of trials, and scores them.
func (s *search) runTrials(ctx context.Context, candidates []*candidate, upTo func(*candidate) int) error {
	var jobs []job
	for _, c := range candidates {
		if c.setting == nil {
			continue
		}
		done := len(c.trials)
		c.trials = append(c.trials, make([]results.Trial, upTo(c)-done)...)
		for i := done; i < len(c.trials); i++ {
			jobs = append(jobs, job{c.setting, i + 1, &c.trials[i], s.entrant(c.values).Sets})
		}
	}
	if err := s.run(ctx, jobs); err != nil {
		return err
	}
	for _, c := range candidates {
		if c.setting != nil {
			c.score = judge(s.Tuning, c.trials)
		}
		for i := range c.trials {
			c.trials[i].Latency, c.trials[i].Timeline = nil, nil
		}
	}
	return nil
}

type job struct {
	setting *scenario.Setting
	number  int
	into    *results.Trial
	// sets are what makes the setting, for a replay.
	sets []string
}

func (s *search) run(ctx context.Context, jobs []job) error {
	return s.options.Each(ctx, len(jobs), func(ctx context.Context, i int) (err error) {
		j := jobs[i]
		// A setting in which time stands still is left without figures, like any invalid one.
		if *j.into, err = s.options.RunTrial(ctx, j.setting, j.number); errors.Is(err, sim.ErrTimeStandsStill) {
			return nil
		}
		if j.into.Failed() {
			record := s.options.NewRecord(s.scenario)
			record.Sets = slices.Concat(record.Sets, []string{"protocols=" + s.contestant.Label})
			j.into.Point = s.point
			return fmt.Errorf("%w: %s; replay: %s", ErrViolation, j.into.Violation, record.Replay("run", *j.into, j.sets...))
		}
		return err
	})
}
