package live

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// boot is what a replica process reads from its standard input.
type boot struct {
	ID replog.ID
	// Addresses is indexed by ID-1. Before the trial starts, a process waits until it is connected
	// to the first Founders. Later that is zero.
	Addresses []string
	Founders  int
	// Dir and Key come from the launcher and never from the network.
	Dir string
	Key []byte
	// Fresh says that no earlier process has opened the log.
	Fresh bool
}

// order goes from the run to a replica. One field is set.
type order struct {
	Open       *opening    `json:",omitempty"`
	Conditions *conditions `json:",omitempty"`
	Stall      *bool       `json:",omitempty"`
	Transfer   replog.ID   `json:",omitempty"`
	// Replace is the old member and the new.
	Replace *[2]replog.ID `json:",omitempty"`
}

type opening struct {
	Protocol string
	Config   node.Config
	Seed     uint64
	// Pace is how fast the node's own clock runs.
	Pace float64
	// Zero is the trial's start on the wall clock, where that is shared.
	Zero       *time.Time
	Conditions conditions
}

type conditions struct {
	Hardware netem.Hardware
	Barriers netem.Barriers
	// Seats is indexed by ID-1, and zero for a node that has yet to join.
	Seats []int
}

// report goes from a replica to the run.
type report struct {
	// Ready says that the log is open and, at the trial's start, that all peers are connected.
	Ready bool         `json:",omitempty"`
	Event *node.Event  `json:",omitempty"`
	Usage *trial.Usage `json:",omitempty"`
	// Late is the 99th percentile of the emulator's lateness.
	Late time.Duration `json:",omitempty"`
	// Violation is why the protocol stopped, and Failure why the machine did.
	Violation, Failure string `json:",omitempty"`
}

// reportEvery is how often a replica sends its usage and its digests.
const reportEvery = 20 * time.Millisecond
