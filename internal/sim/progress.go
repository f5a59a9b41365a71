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
	// The first client has started writes at writesAt, the last of them with number seq.
	writes   int
	writesAt time.Duration
	seq      uint32
}

func newProgress(load *workload.Config) progress {
	return progress{allowance: workPerCheck + 4*max(load.Clients, load.Pool), closedLoop: load.Clients > 0}
}

func (p *progress) request(now time.Duration, c kv.Command) {
	if p.work++; c.Client != 0 || !p.closedLoop || c.Op.IsRead() || c.Seq == p.seq {
		return
	}
	if now > p.writesAt {
		p.writes = 0
	}
	p.writes, p.writesAt, p.seq = p.writes+1, now, c.Seq
}

func (p *progress) turn(now time.Duration) (stuck bool) {
	if p.work++; p.work >= p.allowance {
		stuck, p.work, p.checkedAt = now-p.checkedAt < workPerCheck*leastTimePerWork, 0, now
	}
	return stuck || p.writes >= maxInstantWrites
}
