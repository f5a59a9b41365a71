package sim

import (
	"errors"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/workload"
)

// ErrTimeStandsStill is the refusal of a run whose work costs next to no time.
var ErrTimeStandsStill = errors.New("simulated time does not advance, because requests cost nothing; " +
	"set network.delay, network.client_delay or disk.sync, or use workload.rate in place of workload.clients")

const (
	// Time stands still if this much work, beyond each client's first requests, takes less than
	// 5 ns an item: no real system is within a factor of ten of that.
	workPerCheck, leastTimePerWork = 1 << 20, 5
	// It also does if a closed loop's client starts this many writes at one instant. That shows
	// sooner, which matters when values are large.
	maxInstantWrites = 3
)

// progress tells when time stands still.
type progress struct {
	// work counts the turns and requests since checkedAt.
	work, allowance int
	checkedAt       time.Duration

	closedLoop bool
	// watched is the last write of the first client to send one at writesAt, which has sent that
	// many writes then.
	watched  kv.Request
	writes   int
	writesAt time.Duration
}

func newProgress(load *workload.Config) progress {
	return progress{allowance: workPerCheck + 4*max(load.Clients, load.Pool), closedLoop: load.Clients > 0}
}

func (p *progress) request(now time.Duration, c kv.Command) {
	switch p.work++; {
	case !p.closedLoop || c.Op.IsRead():
	case now > p.writesAt || p.writes == 0:
		p.watched, p.writes, p.writesAt = c.Request, 1, now
	case c.Client == p.watched.Client && c.Seq != p.watched.Seq:
		p.watched, p.writes = c.Request, p.writes+1
	}
}

func (p *progress) turn(now time.Duration) (stuck bool) {
	if p.work++; p.work >= p.allowance {
		stuck, p.work, p.checkedAt = now-p.checkedAt < workPerCheck*leastTimePerWork, 0, now
	}
	return stuck || p.writes >= maxInstantWrites
}
