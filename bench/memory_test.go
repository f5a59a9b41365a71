package bench_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/internal/sim"
	"github.com/quorumlab/quorumlab/workload"
)

// heapProbe notes the live heap at intervals of simulated time.
type heapProbe struct {
	next, every time.Duration
	before      int64
	sizes       []int64
}

func (*heapProbe) Began(time.Duration, workload.Operation) {}
func (*heapProbe) Sent(kv.Command)                         {}
func (*heapProbe) Answered(kv.Command, kv.Result)          {}

func (p *heapProbe) Ended(now time.Duration, _ workload.Operation) {
	if now >= p.next {
		p.sizes, p.next = append(p.sizes, liveHeap()-p.before), p.next+p.every
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heapSizes returns what a trial holds at regular times.
func heapSizes(t *testing.T, setting *scenario.Setting, every time.Duration) []int64 {
	liveHeap() // pools are emptied only by a second collection
	spec, probe := setting.Spec(1), &heapProbe{next: every, every: every, before: liveHeap()}
	spec.Watcher = probe
	_, err := sim.Run(t.Context(), spec, nil)
	require.NoError(t, err)
	return probe.sizes
}

func TestTheEstimateOfMemoryIsNearTheTruth(t *testing.T) {
	for _, load := range []string{
		"workload: {rate: 10000, value: 8B}",
		"workload: {rate: 20000, value: 2KiB, keys: 5000}",
		"workload: {clients: 256, value: 16KiB, keys: 200}\nnetwork.rate: 1gbit",
		"workload: {rate: 100000, keys: 1000000}\nfaults: [{at: 100ms, crash: 3, for: 200ms}]",
	} {
		s := labtest.Scenario(t, load+"\nwarmup: 0s\nduration: 1s\ndrain: 0s\nsnapshot.bytes: 4MiB")
		for _, c := range s.Contestants {
			setting, err := s.Resolve(0, c)
			require.NoError(t, err)
			estimate, err := setting.Memory(false, 1<<40)
			require.NoError(t, err)
			ratio := float64(estimate) / float64(slices.Max(heapSizes(t, setting, 50*time.Millisecond)))
			t.Logf("%s, %q: the estimate is %.2f times the heap", c.Label, load, ratio)
			assert.True(t, ratio > 0.7 && ratio < 3)
		}
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	s := labtest.Scenario(t, `{warmup: 0s, duration: 10s, workload: {rate: 50000, value: 16B, reads: 30%}, batch.linger: 1ms,
		snapshot: {every: 10000, keep: 5000}, faults: [{at: 100ms, crash: 3, for: 1h}]}`)
	for _, c := range s.Contestants {
		setting, err := s.Resolve(0, c)
		require.NoError(t, err)
		sizes := heapSizes(t, setting, time.Second)
		first, last := sizes[0], sizes[len(sizes)-1]
		t.Logf("%s holds %d kB after 1 s, and %d kB after 10 s", c.Label, first/1000, last/1000)
		assert.Less(t, float64(last), 1.3*float64(first))
	}
}
