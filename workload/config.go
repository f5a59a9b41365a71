// Package workload is the clients: what they ask, when, and how they retry.
//
// A [Pool] is passive and seeded, like a replica. Each client has one request outstanding. In an
// open loop, an arrival that finds no free client waits as a cursor into the seeded stream, which
// costs no memory, and its wait counts as latency. So an outage is never hidden.
package workload

import (
	"time"

	"github.com/quorumlab/quorumlab/replog/backoff"
)

// Config describes the load. It is a closed loop if Clients is set, else a trace if there is
// one, else an open loop at Rate.
type Config struct {
	Clients int
	Trace   []Traced
	Rate    float64
	// Pool is the number of clients behind an open loop or a trace.
	Pool     int
	Arrivals Arrivals
	// Bursty arrivals come only during BurstOn, then pause for BurstOff. Rate stays their mean.
	BurstOn, BurstOff time.Duration
	// RampTo, if not nil, is the rate at the end of the window, reached in a straight line.
	RampTo *float64

	Mix          Mix
	Values       []Sized
	Keys         int
	Distribution Distribution
	// MaxScan is the longest scan. Lengths are uniform from 1.
	MaxScan int
	// RecordBytes, if not zero, makes records of that size exist from the start, as in YCSB.
	// An insert then writes a whole record, and an update patches one.
	RecordBytes int

	// Timeout ends one attempt.
	Timeout time.Duration
	Backoff backoff.Config
	// Proposers is the number of nodes that clients spread over.
	Proposers int
	// Regions is the number of places that clients are in.
	Regions int
}

// Arrivals is the pattern of an open loop.
type Arrivals string

// The patterns.
const (
	Poisson Arrivals = "poisson"
	Steady  Arrivals = "constant"
	Bursty  Arrivals = "bursty"
)

// Distribution is how keys are chosen.
type Distribution string

// The distributions, as YCSB defines them.
const (
	Uniform Distribution = "uniform"
	Zipfian Distribution = "zipfian"
	Latest  Distribution = "latest"
)

// Kind is a sort of operation. Latency is reported for each.
type Kind uint8

// The kinds.
const (
	Update Kind = iota
	Read
	Insert
	Scan
	ReadModifyWrite // a read and then an update, timed as one
	KindCount
)

func (k Kind) String() string { return [...]string{"update", "read", "insert", "scan", "rmw"}[k] }

// Mix is the share of each Kind. The shares add up to 1.
type Mix [KindCount]float64

// Sized is a value size with its share of the writes.
type Sized struct {
	Bytes int
	Share float64
}

// Traced is a recorded arrival. The fields that the trace lacks are negative, and are drawn.
type Traced struct {
	At         time.Duration
	Key, Bytes int32
	Kind       int8
}

// Window is the measured stretch of a run.
type Window struct{ Start, End time.Duration }

// Has reports whether t is inside.
func (w Window) Has(t time.Duration) bool { return t >= w.Start && t < w.End }

// RateChange sets an open loop's rate from At on. A negative Rate returns to the configured one.
type RateChange struct {
	At   time.Duration
	Rate float64
}
