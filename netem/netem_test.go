package netem_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

const ms, samples = time.Millisecond, 200_000

func port(link netem.Link, machine netem.Machine, datagram bool) *netem.Port {
	links := []netem.Link{link, link, link}
	hardware := &netem.Hardware{Machines: []netem.Machine{machine, machine, machine}, Links: [][]netem.Link{links, links, links}, Datagram: datagram, MinRTO: 200 * ms}
	return netem.NewPort(hardware, 1, 1)
}

// delays sends messages at even gaps. A lost one has NaN.
func delays(p *netem.Port, bytes int, gap time.Duration) (all []float64) {
	for i := range samples {
		now := time.Duration(i+1) * gap
		if transit := p.Send(now, 2, replog.Append, bytes); transit.Copies > 0 {
			all = append(all, float64(transit.Arrivals[0]-now)/1e6)
		} else {
			all = append(all, math.NaN())
		}
	}
	return all
}

func shareOf(all []float64, counts func(float64) bool) float64 {
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(all), counts)))/float64(len(all))
}

func TestLossIsPerPacket(t *testing.T) {
	for _, packets := range []int{1, 10} {
		all := delays(port(netem.Link{Loss: netem.Loss{Good: 0.02}}, netem.Machine{}, true), packets*netem.PacketPayload, ms)
		want := 1 - math.Pow(0.98, float64(packets))
		t.Logf("%d packets: %.4f lost, and %.4f by formula", packets, shareOf(all, math.IsNaN), want)
		assert.InEpsilon(t, want, shareOf(all, math.IsNaN), 0.04)
	}
}

func TestGilbertElliottRateAndBurstLength(t *testing.T) {
	const p, r = 0.01, 0.25
	all := delays(port(netem.Link{Loss: netem.Loss{P: p, R: r, Bad: 1}}, netem.Machine{}, true), 100, ms)
	bursts := 0.0
	for i := range all[1:] {
		if math.IsNaN(all[i+1]) && !math.IsNaN(all[i]) {
			bursts++
		}
	}
	rate := shareOf(all, math.IsNaN)
	t.Logf("rate %.4f (%.4f by formula), burst length %.2f (%.2f)", rate, p/(p+r), rate*samples/bursts, 1/r)
	assert.InEpsilon(t, p/(p+r), rate, 0.06)
	assert.InEpsilon(t, 1/r, rate*samples/bursts, 0.05)

	leaky := delays(port(netem.Link{Loss: netem.Loss{P: p, R: r, Bad: 0.5, Good: 0.01}}, netem.Machine{}, true), 100, ms)
	assert.InEpsilon(t, (p*0.5+r*0.01)/(p+r), shareOf(leaky, math.IsNaN), 0.06)
}

func TestJitterIsUniform(t *testing.T) {
	all := delays(port(netem.Link{Delay: netem.Fixed(10 * ms), Jitter: 3 * ms}, netem.Machine{}, true), 100, ms)
	mean, deviation := stat.MeanStdDev(all, nil)
	t.Logf("mean %.3f ms, deviation %.3f ms (%.3f by formula)", mean, deviation, 3/math.Sqrt(3))
	assert.InEpsilon(t, 10, mean, 0.002)
	assert.InEpsilon(t, 3/math.Sqrt(3), deviation, 0.01)
	assert.InDelta(t, 7, slices.Min(all), 0.01)
}

func TestRandomTimesHaveTheirQuantiles(t *testing.T) {
	for dist, want := range map[netem.Dist][2]float64{
		netem.Between(ms, 3*ms):                          {2, 2.98},
		{Shape: netem.Exponential, A: 2 * ms}:            {2 * math.Ln2, 2 * math.Log(100)},
		{Shape: netem.LogNormal, A: 2 * ms, B: 150 * ms}: {2, 150},
	} {
		random, all := seeds.Stream(1), make([]float64, samples)
		for i := range all {
			all[i] = float64(dist.Sample(random)) / 1e6
		}
		slices.Sort(all)
		assert.InEpsilon(t, want[0], all[samples/2], 0.02)
		assert.InEpsilon(t, want[1], all[samples*99/100], 0.05)
	}
}

func TestLossOnAStreamDelaysAndBlocks(t *testing.T) {
	link := netem.Link{Delay: netem.Fixed(5 * ms), Loss: netem.Loss{Good: 0.001}}
	late := func(delay float64) bool { return delay > 5 }

	sparse := delays(port(link, netem.Machine{}, false), 100, time.Second)
	assert.InDelta(t, 5+10+200, slices.Min(slices.DeleteFunc(slices.Clone(sparse), func(d float64) bool { return !late(d) })), 0.1, "a timeout")
	assert.InEpsilon(t, 0.001, shareOf(sparse, late), 0.2)

	busy := delays(port(link, netem.Machine{}, false), 100, ms)[1000:]
	first := slices.IndexFunc(busy, late)
	assert.InDeltaSlice(t, []float64{18, 17, 16}, busy[first:first+3], 0.01, "three more packets and a round trip, and the next ones wait")
	assert.Zero(t, shareOf(busy, math.IsNaN))
}

func TestALinkIsSharedAndBounded(t *testing.T) {
	const bytes, rate = 1000 * netem.PacketPayload, 1000 * (netem.PacketPayload + netem.PacketOverhead) // one message a second
	p := port(netem.Link{}, netem.Machine{Rate: rate, Queue: 3 * rate}, true)
	var last netem.Transit
	for range 4 {
		last = p.Send(0, 2, replog.Append, bytes)
	}
	assert.Equal(t, 4*time.Second, last.Arrivals[0])
	assert.Zero(t, p.Send(0, 2, replog.Append, bytes).Copies, "the queue is full")
	assert.Less(t, p.Send(2*time.Second, 3, replog.Heartbeat, 30).Arrivals[0], 2*time.Second+ms, "another connection does not wait for the backlog")
}

func TestFaultTimesDependOnTheSeedAlone(t *testing.T) {
	schedule := func(seed uint64, others ...netem.Fault) (times []time.Duration) {
		repeating := netem.Fault{Kind: netem.Transfer, Every: &netem.Dist{Shape: netem.Exponential, A: 10 * ms}}
		firings, err := netem.Schedule(append(others, repeating), 0, 100*time.Second, seed)
		require.NoError(t, err)
		for _, f := range firings {
			if f.Fault == len(others) {
				times = append(times, f.At)
			}
		}
		return times
	}
	assert.InEpsilon(t, 10_000, len(schedule(1)), 0.03)
	assert.Equal(t, schedule(1), schedule(1, netem.Fault{Kind: netem.Crash}))
	assert.NotEqual(t, schedule(1), schedule(2))
}
