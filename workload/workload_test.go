package workload_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/backoff"
	"github.com/quorumlab/quorumlab/workload"
)

const ms = time.Millisecond

type attempt struct {
	at time.Duration
	to replog.ID
	kv.Command
}

// server answers at once, as answer says, and records what it is sent.
type server struct {
	attempts []attempt
	ended    []workload.Operation
}

func (s *server) Request(now time.Duration, to replog.ID, _ int, c kv.Command) {
	s.attempts = append(s.attempts, attempt{now, to, c})
}
func (*server) Began(time.Duration, workload.Operation)        {}
func (*server) Sent(kv.Command)                                {}
func (*server) Answered(kv.Command, kv.Result)                 {}
func (s *server) Ended(_ time.Duration, op workload.Operation) { s.ended = append(s.ended, op) }

func ok(attempt) *kv.Answer { return &kv.Answer{} }

func serve(change func(*workload.Config), answer func(attempt) *kv.Answer, changes ...workload.RateChange) *server {
	cfg := workload.Config{
		Rate: 200_000, Pool: 1, Mix: workload.Mix{workload.Update: 1}, Values: []workload.Sized{{Bytes: 8, Share: 1}}, Keys: 1000, MaxScan: 100, Timeout: 100 * ms,
	}
	change(&cfg)
	s := &server{}
	pool := workload.NewPool(cfg, workload.Run{Window: workload.Window{End: time.Second}, End: time.Second, Changes: changes, Nodes: []replog.ID{1, 2, 3}, First: 1, Seed: 1}, s, s)
	for now, served := time.Duration(0), 0; pool.Deadline() < time.Second; {
		now = max(now, pool.Deadline())
		for pool.Wake(now); served < len(s.attempts); served++ {
			if a := s.attempts[served]; answer(a) != nil {
				reply := kv.Reply{Request: a.Request, Answer: *answer(a)}
				reply.From = a.to
				pool.Deliver(now, reply)
			}
		}
	}
	return s
}

func (s *server) share(counts func(attempt) bool) float64 {
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(s.attempts), counts)))/float64(len(s.attempts))
}

func TestPoissonArrivals(t *testing.T) {
	s := serve(func(*workload.Config) {}, ok)
	var gaps []float64
	for i := range s.attempts[1:] {
		gaps = append(gaps, float64(s.attempts[i+1].at-s.attempts[i].at))
	}
	mean, deviation := stat.MeanStdDev(gaps, nil)
	assert.InEpsilon(t, 5000, mean, 0.01)
	assert.InEpsilon(t, 5000, deviation, 0.01)
}

func TestBurstsRampsAndPauses(t *testing.T) {
	bursty := serve(func(c *workload.Config) { c.Arrivals, c.BurstOn, c.BurstOff = workload.Bursty, 10*ms, 90*ms }, ok)
	assert.InEpsilon(t, 200_000, len(bursty.attempts), 0.01)
	assert.Zero(t, bursty.share(func(a attempt) bool { return a.at%(100*ms) > 10*ms }))

	ramp := serve(func(c *workload.Config) { c.Rate, c.RampTo = 0, new(200_000.0) }, ok)
	assert.InEpsilon(t, 100_000, len(ramp.attempts), 0.01)
	assert.InEpsilon(t, 0.25, ramp.share(func(a attempt) bool { return a.at < 500*ms }), 0.02)

	paused := serve(func(c *workload.Config) { c.Arrivals = workload.Steady }, ok, workload.RateChange{At: 200 * ms}, workload.RateChange{At: 700 * ms, Rate: -1})
	assert.InDelta(t, 100_000, len(paused.attempts), 1)
}

func TestKeySkewIsYCSBs(t *testing.T) {
	zeta := 0.0
	for rank := 1.0; rank <= 1000; rank++ {
		zeta += math.Pow(rank, -0.99)
	}
	// Scrambled, the first of 10^10 ranks has 1/26.47, and its key shares in the tail like any other.
	for distribution, want := range map[workload.Distribution]float64{workload.Zipfian: 0.0385, workload.Latest: 1 / zeta} {
		counts := make([]float64, 1000)
		s := serve(func(c *workload.Config) { c.Distribution = distribution }, ok)
		for _, a := range s.attempts {
			counts[a.Key] += 1 / float64(len(s.attempts))
		}
		t.Logf("%s: the hottest key has %.4f, and %.4f by formula", distribution, slices.Max(counts), want)
		assert.InEpsilon(t, want, slices.Max(counts), 0.04)
		assert.Equal(t, distribution == workload.Latest, counts[999] == slices.Max(counts))
	}
}

func TestMixesOfKindsAndSizes(t *testing.T) {
	s := serve(func(c *workload.Config) {
		c.Mix, c.Values = workload.Mix{workload.Insert: 0.5, workload.ReadModifyWrite: 0.5}, []workload.Sized{{Bytes: 1, Share: 0.9}, {Bytes: 4096, Share: 0.1}}
	}, ok)
	assert.InEpsilon(t, 1.5, float64(len(s.attempts))/float64(len(s.ended)), 0.01, "a read-modify-write is two commands")
	assert.InEpsilon(t, 1.0/3, s.share(func(a attempt) bool { return a.Key >= 1000 }), 0.02, "an insert takes a new key")
	assert.InEpsilon(t, 0.1, s.share(func(a attempt) bool { return a.Size == 4096 }), 0.03)
}

func TestRetries(t *testing.T) {
	// Node 1 is silent, node 2 knows no leader, and node 3 points to node 2.
	s := serve(func(c *workload.Config) {
		c.Trace, c.Backoff = []workload.Traced{{Kind: -1}}, backoff.Config{Policy: backoff.Exponential, Base: 10 * ms, Max: 30 * ms}
	}, func(a attempt) *kv.Answer {
		return map[replog.ID]*kv.Answer{2: {Verdict: kv.NotLeader}, 3: {Verdict: kv.NotLeader, Hint: 2}}[a.to]
	})
	want := []attempt{{at: 0, to: 1}, {at: 110 * ms, to: 2}, {at: 130 * ms, to: 3}, {at: 130 * ms, to: 2}, {at: 160 * ms, to: 3}}
	for i := range want {
		want[i].Command = s.attempts[0].Command
	}
	assert.Equal(t, want, s.attempts[:len(want)])
}
