package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/seeds"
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
	// winner has its trials on fresh seeds.
	winner *candidate
	// penalty is that of the present descent.
	penalty float64
	// invalid is why one of the settings could not run.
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
	return s.options.Resolve(fixed, 0, fixed.Contestants[0])
}

// descents take turns: from long steps that hardly mind the limits to short ones that do.
var descents = []struct{ step, penalty float64 }{{0.2, 0.15}, {0.12, 0.5}, {0.06, 2}, {0.02, 5}}

// explore spends a fifth of the budget on an even spread, about half on descents from the best
// setting so far, and the rest on refining it.
func (s *search) explore(ctx context.Context) error {
	standing, err := s.resolve(s.entrant(nil))
	if err != nil {
		return err
	}
	if len(s.Dimensions) == 0 {
		_, err = s.evaluate(ctx, [][]float64{nil})
		return err
	}
	random := seeds.Stream(standing.Spec(1).Seed, "search", s.Seed)
	_, err = s.evaluate(ctx, spread(max(s.Budget/5, min(s.Budget, population)), len(s.Dimensions), random))
	if err == nil {
		err = s.descendUntil(ctx, s.Budget*7/10, random)
	}
	if err == nil {
		err = s.refine(ctx)
	}
	if err == nil {
		err = s.descendUntil(ctx, s.Budget, random)
	}
	if err == nil && s.best().setting == nil {
		return fmt.Errorf("no setting of the search is valid: %w", s.invalid)
	}
	return err
}

// descendUntil runs descents until that many settings are tried. One that finds nothing new starts
// over, with another step.
func (s *search) descendUntil(ctx context.Context, budget int, random *rand.Rand) (err error) {
	// A small space runs out of new settings before the budget does.
	const maxFruitless, patience = 40, 2
	for descent, fruitless := 0, 0; err == nil && len(s.tried) < budget && fruitless < maxFruitless; descent++ {
		before, stale, plan := len(s.tried), 0, descents[descent%len(descents)]
		s.penalty = plan.penalty
		descend(s.lead().places, plan.step, random, func(places [][]float64) (losses []float64) {
			incumbent := s.lead()
			losses, err = s.evaluate(ctx, places)
			if stale++; s.lead() != incumbent {
				stale = 0
			}
			// No descent may use up the budget, as the later ones are those that respect the limits.
			if err != nil || len(s.tried) >= min(budget, before+budget/4) || stale >= patience {
				return nil
			}
			return losses
		})
		if fruitless++; len(s.tried) > before {
			fruitless = 0
		}
	}
	return err
}

// byKey names places, for a search whose keys may differ.
func (s *search) byKey(places []float64) map[string]float64 {
	named := map[string]float64{}
	for i, place := range places {
		named[s.Dimensions[i].Key] = place
	}
	return named
}

// adopt returns own with another search's places for the keys that they share.
func (s *search) adopt(own []float64, theirs map[string]float64) []float64 {
	own = slices.Clone(own)
	for i, d := range s.Dimensions {
		if place, shared := theirs[d.Key]; shared {
			own[i] = place
		}
	}
	return own
}

func (s *search) valuesAt(places []float64) (values []string) {
	for i, d := range s.Dimensions {
		values = append(values, d.At(places[i]))
	}
	return values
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
	switch {
	case a.complete() && !b.complete():
		return -1
	case b.complete() && !a.complete():
		return 1
	}
	return cmp.Compare(a.loss(s.Maximize), b.loss(s.Maximize))
}
