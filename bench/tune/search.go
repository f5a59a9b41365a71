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
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/internal/sim"
)

// ErrViolation ends a search in which a trial failed the check.
var ErrViolation = errors.New("safety violation")

// search is that of one protocol at one point.
type search struct {
	*scenario.Tuning
	options    Options
	scenario   *scenario.Scenario
	point      int
	contestant scenario.Contestant
	// tried is in order, and seen has the same by their values.
	tried []*candidate
	seen  map[string]*candidate
	// penalty is that of the present descent.
	penalty float64
	// invalid is why the first setting that could not run could not.
	invalid error
}

// candidate is one setting.
type candidate struct {
	places []float64
	values []string
	// setting is nil for an invalid combination.
	setting *scenario.Setting
	trials  []results.Trial
	score
}

func (c *candidate) complete() bool { return c.setting != nil && len(c.trials) == c.setting.Trials }

func (s *search) entrant(values []string, more ...string) scenario.Entrant {
	e := scenario.Entrant{Contestant: s.contestant}
	for i, value := range values {
		e.Sets = append(e.Sets, s.Dimensions[i].Key+"="+value)
	}
	e.Sets = append(e.Sets, more...)
	return e
}

func (s *search) resolve(e scenario.Entrant) (*scenario.Setting, error) {
	fixed, err := s.scenario.Fix(s.point, e)
	if err != nil {
		return nil, err
	}
	setting, err := fixed.Resolve(0, fixed.Contestants[0])
	if err == nil {
		err = s.options.Check(setting)
	}
	if err != nil {
		return nil, err
	}
	return setting, nil
}

// descents take turns: from long steps that hardly mind the limits to short ones that do.
var descents = []struct{ step, penalty float64 }{{0.2, 0.15}, {0.12, 0.5}, {0.06, 2}, {0.02, 5}}

// explore spends a fifth of the budget on an even spread, and the rest on descents from the best
// setting so far. A descent that finds nothing new starts over, with another step.
func (s *search) explore(ctx context.Context) error {
	standing, err := s.resolve(s.entrant(nil))
	if err != nil {
		return err
	}
	random := seeds.Stream(standing.Spec(1).Seed, "search", s.Seed)
	_, err = s.evaluate(ctx, spread(max(s.Budget/5, min(s.Budget, population)), len(s.Dimensions), random))
	// A small space runs out of new settings before the budget does.
	const maxFruitless, patience = 40, 2
	for descent, fruitless := 0, 0; err == nil && len(s.tried) < s.Budget && fruitless < maxFruitless; descent++ {
		before, stale, plan := len(s.tried), 0, descents[descent%len(descents)]
		s.penalty = plan.penalty
		descend(s.lead().places, plan.step, random, func(places [][]float64) (losses []float64) {
			incumbent := s.lead()
			losses, err = s.evaluate(ctx, places)
			if stale++; s.lead() != incumbent {
				stale = 0
			}
			// No descent may use up the budget, as the later ones are those that respect the limits.
			if err != nil || len(s.tried) >= min(s.Budget, before+s.Budget/4) || stale >= patience {
				return nil
			}
			return losses
		})
		if fruitless++; len(s.tried) > before {
			fruitless = 0
		}
	}
	if err == nil && s.best().setting == nil {
		return fmt.Errorf("no setting of the search is valid: %w", s.invalid)
	}
	return err
}

// lead returns the setting that the present descent likes most.
func (s *search) lead() *candidate {
	return slices.MinFunc(s.tried, func(a, b *candidate) int {
		return cmp.Compare(a.guide(s.Maximize, s.penalty), b.guide(s.Maximize, s.penalty))
	})
}

// best prefers settings that ran all their trials.
func (s *search) best() *candidate { return slices.MinFunc(s.tried, s.order) }

func (s *search) order(a, b *candidate) int {
	if a.complete() != b.complete() {
		return map[bool]int{true: -1, false: 1}[a.complete()]
	}
	return cmp.Compare(a.loss(s.Maximize), b.loss(s.Maximize))
}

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
	for i, d := range s.Dimensions {
		c.places = append(c.places, min(1, max(0, place[i])))
		c.values = append(c.values, d.At(c.places[i]))
	}
	name := strings.Join(c.values, "\n")
	if earlier := s.seen[name]; earlier != nil || len(s.tried) >= s.Budget {
		return cmp.Or(earlier, c)
	}
	var err error
	c.setting, err = s.resolve(s.entrant(c.values))
	s.invalid, s.seen[name], s.tried = cmp.Or(s.invalid, err), c, append(s.tried, c)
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
			record.Sets = slices.Concat(record.Sets, []string{"protocols=" + s.contestant.Label}, j.sets)
			j.into.Point = s.point
			return fmt.Errorf("%w: %s; replay: %s", ErrViolation, j.into.Violation, record.Replay("run", *j.into))
		}
		return err
	})
}
