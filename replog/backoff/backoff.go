// Package backoff computes the wait after a failure, for candidates and for clients alike.
package backoff

import (
	"math/rand/v2"
	"time"
)

// Policy is how the wait grows with the number of failures.
type Policy string

// The policies. The empty one is None.
const (
	None        Policy = "none"
	Fixed       Policy = "fixed"
	Exponential Policy = "exponential"
)

// Config is a policy with its parameters.
type Config struct {
	Policy Policy
	// Base is the first wait. Exponential doubles it up to Max, or keeps it if Max is lower.
	Base, Max time.Duration
	// Jitter draws each wait uniformly between zero and its full length.
	Jitter bool
}

// Wait returns how long to wait after the given number of failures in a row, from 1.
func (c Config) Wait(failures int, random *rand.Rand) time.Duration {
	if c.Policy != Fixed && c.Policy != Exponential || c.Base <= 0 {
		return 0
	}
	wait := c.Base
	for ; c.Policy == Exponential && failures > 1 && wait < c.Max; failures-- {
		wait = min(2*wait, c.Max)
	}
	if c.Jitter {
		return time.Duration(random.Int64N(int64(wait) + 1))
	}
	return wait
}
