package netem

import (
	"math"
	"math/rand/v2"
	"time"
)

// Shape is the form of a Dist.
type Shape uint8

// The shapes.
const (
	Constant    Shape = iota // always A
	Uniform                  // from A to B
	Exponential              // with mean A
	LogNormal                // with median A and 99th percentile B
)

// Dist is a time that may be random. The zero value is always zero.
type Dist struct {
	Shape Shape
	A, B  time.Duration
}

// Fixed returns the Dist that is always d.
func Fixed(d time.Duration) Dist { return Dist{A: d} }

// Between returns the uniform Dist from low to high.
func Between(low, high time.Duration) Dist { return Dist{Uniform, low, high} }

const (
	// z99 is the 99th percentile of the standard normal distribution.
	z99 = 2.3263478740408408
	// longest keeps a sum of samples from overflowing.
	longest = float64(10_000 * time.Hour)
)

// Sample draws a time. A constant draws nothing from random.
func (d Dist) Sample(random *rand.Rand) time.Duration {
	if d.Shape == Constant {
		return d.A
	}
	return d.draw(random)
}

func (d Dist) draw(random *rand.Rand) time.Duration {
	a, b := float64(d.A), float64(d.B)
	switch d.Shape {
	case Uniform:
		return d.A + time.Duration(random.Float64()*(b-a))
	case Exponential:
		return time.Duration(min(a*random.ExpFloat64(), longest))
	default:
		return time.Duration(min(a*math.Pow(b/a, random.NormFloat64()/z99), longest))
	}
}

// Typical returns the mean, or the median of a log-normal.
func (d Dist) Typical() time.Duration {
	if d.Shape == Uniform {
		return (d.A + d.B) / 2
	}
	return d.A
}

// Rate is bytes a second. Zero is unlimited.
type Rate float64

// Time returns how long the given bytes take.
func (r Rate) Time(bytes int) time.Duration {
	if r == 0 {
		return 0
	}
	return time.Duration(min(float64(bytes)*1e9/float64(r)+0.5, longest))
}
