package trial

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/quorumlab/quorumlab/internal/node"
)

// Outcome is what a run measured. One with a Violation has nothing else.
type Outcome struct {
	// Metrics holds the numeric columns that apply.
	Metrics    map[string]float64
	Recovered  bool
	Bottleneck string
	Violation  string
	// Latency has AllRequests, and the kinds and regions where there are several.
	Latency  map[string]*hdrhistogram.Histogram
	Timeline *Timeline
	Faults   []FaultSpan
	Totals   Totals
}

// Totals count events over the whole run, warm-up included.
type Totals struct {
	Elections, Crashes, Snapshots, Installs, Replacements int
	// Replacing says that a replacement was still under way at the end.
	Replacing bool
}

// FaultSpan is when a fault was in force, in seconds from the start of the window.
type FaultSpan struct {
	Label string  `json:"label"`
	Start float64 `json:"start_s"`
	End   float64 `json:"end_s"`
}

// Timeline has the replies in each equal step of the window.
type Timeline struct {
	Step    time.Duration   `json:"step_ns"`
	Replies []int           `json:"replies"`
	Slowest []time.Duration `json:"slowest_ns"`
}

const timelineSteps = 200

func newTimeline(duration time.Duration) *Timeline {
	return &Timeline{(duration + timelineSteps - 1) / timelineSteps, make([]int, timelineSteps), make([]time.Duration, timelineSteps)}
}

func (t *Timeline) add(at, latency time.Duration) {
	if t != nil {
		step := at / t.Step
		t.Replies[step]++
		t.Slowest[step] = max(t.Slowest[step], latency)
	}
}

// Usage is what one node has used, over all its lives.
type Usage struct {
	node.Counters
	// Disk is the time with a sync under way. DiskTransfer is the part of it that moved bytes.
	CPU, Link, Disk, DiskTransfer time.Duration
}

// Add adds sign times other, where sign is 1 or -1.
func (u *Usage) Add(other Usage, sign int) {
	u.Counters.Add(other.Counters, sign)
	factor := time.Duration(sign)
	u.CPU += factor * other.CPU
	u.Link += factor * other.Link
	u.Disk += factor * other.Disk
	u.DiskTransfer += factor * other.DiskTransfer
}
