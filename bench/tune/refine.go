package tune

import (
	"context"
	"slices"
)

// refine moves one key at a time, in ever shorter steps, and keeps each gain at once. A descent
// moves all keys together, and so seldom lands right on the edge of a limit, where the best lies.
func (s *search) refine(ctx context.Context) error {
	const firstStep, lastStep = 0.12, 0.002
	s.penalty = descents[len(descents)-1].penalty
	for step := firstStep; step > lastStep && len(s.tried) < s.Budget; {
		start := s.lead()
		for key := range s.Dimensions {
			down, up := slices.Clone(s.lead().places), slices.Clone(s.lead().places)
			down[key], up[key] = down[key]-step, up[key]+step
			if _, err := s.evaluate(ctx, [][]float64{down, up}); err != nil {
				return err
			}
		}
		if s.lead() == start {
			step /= 2
		}
	}
	return nil
}
