package workload

import (
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// arrivals is a cursor into the arrival times of an open loop or a trace.
type arrivals struct {
	// next is the time of the arrival under the cursor, and count the number before it.
	next  time.Duration
	count int

	cfg    *Config
	window Window
	end    time.Duration
	random *rand.Rand
	// exact is next before rounding, so that high rates do not drift.
	exact float64
	// rate, in arrivals a nanosecond, holds until rateEnd.
	rate     float64
	rateEnd  time.Duration
	changes  []RateChange
	override float64
}

// rampSteps is how many constant stretches a ramp is made of.
const rampSteps = 1000

func newArrivals(cfg *Config, window Window, end time.Duration, changes []RateChange, random *rand.Rand) arrivals {
	a := arrivals{cfg: cfg, window: window, end: end, changes: changes, override: -1, random: random, count: -1}
	a.advance()
	return a
}

func (a *arrivals) advance() {
	a.count++
	if a.cfg.Trace != nil {
		if a.next = replog.Never; a.count < len(a.cfg.Trace) {
			a.next = a.window.Start + a.cfg.Trace[a.count].At
		}
		return
	}
	// The next arrival comes when the rate has added up to this.
	due := 1.0
	if a.cfg.Arrivals != Steady {
		due = a.random.ExpFloat64()
	}
	for {
		room := (float64(a.rateEnd) - a.exact) * a.rate
		if due < room {
			a.exact += due / a.rate
			a.next = time.Duration(a.exact + 0.5)
			return
		}
		if a.rateEnd >= a.end {
			a.next = replog.Never
			return
		}
		due -= room
		a.exact = float64(a.rateEnd)
		a.rate, a.rateEnd = a.rateAt(a.rateEnd)
	}
}

func (a *arrivals) rateAt(t time.Duration) (perNanosecond float64, until time.Duration) {
	for len(a.changes) > 0 && a.changes[0].At <= t {
		a.override, a.changes = a.changes[0].Rate, a.changes[1:]
	}
	rate, until := a.cfg.Rate, a.end
	if len(a.changes) > 0 {
		until = min(until, a.changes[0].At)
	}
	switch length := a.window.End - a.window.Start; {
	case a.override >= 0:
		rate = a.override
	case a.cfg.RampTo == nil:
	case t < a.window.Start:
		until = min(until, a.window.Start)
	default:
		step := max(1, length/rampSteps)
		rate += (*a.cfg.RampTo - rate) * min(1, float64(t-a.window.Start+step/2)/float64(length))
		until = min(until, t+step)
	}
	if on, period := a.cfg.BurstOn, a.cfg.BurstOn+a.cfg.BurstOff; a.cfg.Arrivals == Bursty && rate > 0 {
		phase := t % period
		if phase >= on {
			return 0, min(until, t-phase+period)
		}
		rate, until = rate*float64(period)/float64(on), min(until, t-phase+on)
	}
	return rate / 1e9, until
}
