// Package trial is what the two worlds share: the description of one run, the director that
// injects its faults, and the monitor that checks and measures it.
package trial

import (
	"errors"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/workload"
)

// Spec is one protocol under one setting and one seed.
type Spec struct {
	Protocol replog.Protocol
	Label    string
	Seed     uint64
	Nodes    int
	// Leader campaigns first.
	Leader                  replog.ID
	Warmup, Duration, Drain time.Duration
	// Node is the configuration that all nodes share.
	Node     node.Config
	Workload workload.Config
	Faults   []netem.Fault
	// Hardware returns the conditions while the given Set faults are in force, oldest first.
	Hardware func(sets []int) netem.Hardware
	// Drift is the most by which a node's clock runs fast or slow.
	Drift float64
	// Regions names the places that clients are in.
	Regions []string

	// Timeline asks for throughput and latency over time.
	Timeline bool
	// Watcher, if not nil, is told what clients do.
	Watcher workload.Observer
}

// Window returns the measured stretch.
func (s *Spec) Window() workload.Window {
	return workload.Window{Start: s.Warmup, End: s.Warmup + s.Duration}
}

// End returns when the run stops at the latest.
func (s *Spec) End() time.Duration { return s.Warmup + s.Duration + s.Drain }

// Restarts reports whether any node starts again from its disk.
func (s *Spec) Restarts() bool {
	return slices.ContainsFunc(s.Faults, func(f netem.Fault) bool { return f.Kind == netem.Crash && f.For != nil })
}

// NodeConfig returns the configuration for a node's start number life, from 0.
func (s *Spec) NodeConfig(id replog.ID, life int) node.Config {
	cfg := s.Node
	cfg.Replica.ID, cfg.Replica.Founders = id, replog.FirstN(s.Nodes)
	cfg.Replica.Seed = seeds.Derive(s.Seed, "replica", s.Label, id, life)
	cfg.Replica.CampaignFirst = id == s.Leader && life == 0
	return cfg
}

// Pace returns how fast a node's own clock runs.
func (s *Spec) Pace(id replog.ID) float64 {
	return 1 + s.Drift*(2*seeds.Stream(s.Seed, "clock", id).Float64()-1)
}

// ErrTooManyReplacements is the refusal of a trial that would run out of node IDs.
var ErrTooManyReplacements = errors.New("nodes and replacements add up to more than 63 in one trial; replace less often")

// Schedule returns the trial's firings, and the number of nodes that it will ever have.
func (s *Spec) Schedule() (firings []netem.Firing, nodes int, err error) {
	if firings, err = netem.Schedule(s.Faults, s.Warmup, s.Window().End, s.Seed); err != nil {
		return nil, 0, err
	}
	nodes = s.Nodes
	for _, f := range firings {
		if s.Faults[f.Fault].Kind == netem.Replace {
			nodes++
		}
	}
	if nodes > int(replog.MaxID) {
		return nil, 0, ErrTooManyReplacements
	}
	return firings, nodes, nil
}
