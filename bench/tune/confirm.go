package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

const (
	// freshTrials is where the numbers of confirming trials start, past any that a search can use.
	freshTrials = 1 << 30
	// maxFinalists bounds the second chances, each of which makes a pass by luck likelier.
	maxFinalists = 6
)

// confirm runs the default, and the winner at other loads, on fresh seeds. It adds the trials of
// the default to record as protocol slot, and those of the winner as the next.
func (s *search) confirm(ctx context.Context, record *results.Scenario, slot int) (found results.Search, winner scenario.Entrant, err error) {
	found = s.describe(record)
	standing, err := s.try(ctx, s.entrant(nil))
	if err != nil {
		return found, winner, err
	}
	tuned := s.winner
	found.Winner, found.Recommended, winner = tuned.values, tuned.feasible, s.entrant(tuned.values)
	for i, c := range []*candidate{standing, tuned} {
		found.Confirmed = append(found.Confirmed, s.figures([]string{"default", "tuned"}[i], c))
		if s.point == 0 {
			record.Protocols[slot+i].Settings = c.setting.Effective()
		}
		for n, t := range c.trials {
			t.Key = results.Key{Point: s.point, Protocol: slot + i, Number: n + 1}
			record.Trials = append(record.Trials, t)
		}
	}
	spec := tuned.setting.Spec(1)
	if advise := spec.Protocol.Advise; advise != nil && found.Recommended {
		found.Advice = advise(spec.Node.Replica)
	}
	for i := 0; i < 2 && spec.Workload.Trace == nil && found.Recommended; i++ {
		name, factor := []string{"tuned, half the load", "tuned, double the load"}[i], []float64{0.5, 2}[i]
		load := "workload.rate=" + results.Number(factor*spec.Workload.Rate)
		if spec.Workload.Clients > 0 {
			load = fmt.Sprint("workload.clients=", max(1, int(factor*float64(spec.Workload.Clients))))
		}
		c, err := s.try(ctx, s.entrant(tuned.values, load))
		if _, pastLimits := errors.AsType[*scenario.Error](err); pastLimits {
			continue
		} else if err != nil {
			return found, winner, err
		}
		found.Confirmed = append(found.Confirmed, s.figures(name, c))
	}
	return found, winner, nil
}

// chooseWinner picks the best setting that also meets the limits on fresh seeds, or the nearest
// miss. The settings next to a miss would most likely miss too, so the next finalist must have had
// enough more room in its limits to make up for it, or else lie a growing step back in the objective.
func (s *search) chooseWinner(ctx context.Context) error {
	finalists, neededSlack, safeLoss := 0, math.Inf(-1), 0.0
	for _, c := range slices.SortedStableFunc(slices.Values(s.tried), s.order) {
		if finalists > 0 && (!c.complete() || !c.feasible || finalists == maxFinalists) {
			break
		}
		if c.slack < neededSlack && c.loss(s.Maximize) < safeLoss {
			continue
		}
		fresh, err := s.try(ctx, s.entrant(c.values))
		if err != nil {
			return err
		}
		if finalists++; s.winner == nil || fresh.feasible || fresh.miss < s.winner.miss {
			s.winner, fresh.values, fresh.places = fresh, c.values, c.places
		}
		if fresh.feasible {
			break
		}
		neededSlack, safeLoss = c.slack+max(fresh.miss, 1e-9), c.loss(s.Maximize)+0.025*float64(int(1)<<finalists)
	}
	return nil
}

// challenge takes over a rival's winner if that does better here too. Without it, a finalist that
// missed a limit by bad luck would leave a gap between protocols that are level.
func (s *search) challenge(ctx context.Context, rival *search) error {
	if !rival.winner.feasible || rival.winner.loss(s.Maximize) >= s.winner.loss(s.Maximize) {
		return nil
	}
	places := s.adopt(s.winner.places, rival.byKey(rival.winner.places))
	values := s.valuesAt(places)
	if setting, _ := s.resolve(s.entrant(values)); setting == nil || slices.Equal(values, s.winner.values) {
		return nil // it is invalid here, or nothing new
	}
	fresh, err := s.try(ctx, s.entrant(values))
	if err == nil && fresh.feasible && fresh.loss(s.Maximize) < s.winner.loss(s.Maximize) {
		s.winner, fresh.values, fresh.places = fresh, values, places
	}
	return err
}

// try runs a setting on the fresh seeds.
func (s *search) try(ctx context.Context, e scenario.Entrant) (*candidate, error) {
	setting, err := s.resolve(e)
	if err != nil {
		return nil, err
	}
	c := &candidate{setting: setting, trials: make([]results.Trial, max(s.Confirm, setting.Trials))}
	jobs := make([]job, len(c.trials))
	for i := range jobs {
		jobs[i] = job{setting, freshTrials + i, &c.trials[i], e.Sets}
	}
	err = s.run(ctx, jobs)
	c.score = judge(s.Tuning, c.trials)
	return c, err
}
