package scenario

import (
	"cmp"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/backoff"
	"github.com/quorumlab/quorumlab/workload"
)

// Setting is one contestant at one point of the sweep, with every key resolved.
type Setting struct {
	Trials    int
	spec      trial.Spec
	footprint footprint
	// The layers that it came from:
	catalog        *catalog
	preset, stated document
}

// Spec returns trial number n, from 1. Its seed, as a scenario's, replays it as the first trial.
func (s *Setting) Spec(n int) *trial.Spec {
	spec := s.spec
	if n > 1 {
		spec.Seed = seeds.Derive(spec.Seed, "trial", n) >> 24 // short enough for a spreadsheet
	}
	return &spec
}

// Resolve checks and resolves one contestant at one point.
func (s *Scenario) Resolve(point int, c Contestant) (*Setting, error) {
	d, err := s.at(point, c)
	if err != nil {
		return nil, err
	}
	r := resolver{Scenario: s, stated: d}
	r.Protocol, r.Label, r.Node.Replica.Options = c.Protocol, c.Label, map[string]string{}
	for _, step := range []func() error{r.applyKeys, r.readTrace, r.readFaults, r.buildHardware, r.deriveDefaults, r.checkFit, r.checkLimits, r.checkProtocol} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &Setting{r.trials, r.Spec, r.footprint, s.catalog, r.preset, d}, nil
}

type resolver struct {
	*Scenario
	settings
	// preset is the hardware's document, and stated is the user's.
	preset, stated document
	// changes has what each Set fault does, by its index among the faults.
	changes  map[int]change
	recorded recording
	// clientTrip and commit are the typical times of a request's parts, in an idle cluster.
	clientTrip, commit time.Duration
	footprint          footprint
}

func (r *resolver) applyKeys() (err error) {
	for _, apply := range r.catalog.defaults {
		apply(&r.settings)
	}
	r.Workload.Mix[workload.Update], r.Workload.MaxScan = 1, 1
	if r.preset, err = r.readPreset(); err != nil {
		return err
	}
	if file, ok := r.stated.get("workload.ycsb"); ok {
		ycsb, err := load(r.files, file, readYCSB)
		if err != nil {
			return err
		}
		w := &r.Workload
		w.Mix, w.Values, w.Keys, w.Distribution, w.MaxScan, w.RecordBytes = ycsb.Mix, ycsb.Values, ycsb.Keys, ycsb.Distribution, ycsb.MaxScan, ycsb.RecordBytes
	}
	for _, k := range r.catalog.keys {
		if v, ok := r.lookup(k.Name); ok && k.compile != nil {
			apply, err := k.compile(v)
			if err != nil {
				return err
			}
			apply(&r.settings)
		}
	}
	if r.stated.has("workload.reads") {
		r.Workload.Mix = workload.Mix{workload.Read: r.reads, workload.Update: 1 - r.reads}
	}
	return nil
}

func (r *resolver) lookup(key string) (value, bool) {
	if v, ok := r.stated.get(key); ok {
		return v, true
	}
	return r.preset.get(key)
}

func (r *resolver) readTrace() (err error) {
	file, ok := r.stated.get("workload.trace")
	if !ok {
		return nil
	}
	if r.recorded, err = load(r.files, file, readTrace); err != nil {
		return err
	}
	trace := r.recorded.arrivals
	r.Workload.Trace = trace
	if !r.stated.has("duration") {
		r.Duration = (trace[len(trace)-1].At + time.Millisecond).Truncate(time.Millisecond)
	}
	return nil
}

func (r *resolver) deriveDefaults() error {
	hardware := r.Hardware(nil)
	peerTrip, clientTrip := hardware.RoundTrips()
	r.clientTrip, r.commit = clientTrip, peerTrip+r.machine.Disk.Sync.Typical()
	n, timing, limits := &r.Node, &r.Node.Replica.Election, &r.Node.Replica.Limits

	r.Workload.Timeout = cmp.Or(r.Workload.Timeout, max(100*time.Millisecond, 4*(r.clientTrip+r.commit+n.Batch.Linger)))
	timing.Timeout = cmp.Or(timing.Timeout, max(150*time.Millisecond, 5*r.commit))
	timing.Heartbeat = cmp.Or(timing.Heartbeat, timing.Timeout/10)
	if !r.stated.has("election.spread") {
		timing.Spread = timing.Timeout
	}
	if timing.Backoff.Policy == "" && (r.stated.has("election.backoff.base") || r.stated.has("election.backoff.max")) {
		timing.Backoff.Policy = backoff.Exponential
	}
	limits.InflightMessages = cmp.Or(limits.InflightMessages, max(replog.DefaultLimits().InflightMessages, 2*n.Batch.Window))
	limits.InflightBytes = max(limits.InflightBytes, limits.MessageBytes)
	if n.Snapshot.Every == 0 {
		n.Snapshot.Every, n.Snapshot.Amortize = 100_000, true
	}
	if r.Workload.RecordBytes > 0 {
		n.Store = kv.Config{Keys: r.Workload.Keys, RecordBytes: r.Workload.RecordBytes}
	}
	r.Leader, n.IndexReads = replog.ID(r.leader), r.readMode == "index"
	return nil
}

// checkFit refuses keys that contradict each other.
func (r *resolver) checkFit() error {
	switch w := &r.Workload; {
	case r.leader > r.Nodes:
		return r.stated.blame("leader", "nodes").errorf("the leader is node %d, but there are only %d; lower leader or raise nodes", r.leader, r.Nodes)
	case w.Proposers > r.Nodes:
		return r.stated.blame("workload.proposers", "nodes").errorf("%d proposers need as many nodes, but there are %d", w.Proposers, r.Nodes)
	case r.Node.Replica.Election.Validate() != nil:
		timing := r.Node.Replica.Election
		return r.stated.blame("election.heartbeat", "election.timeout").errorf(
			"election.heartbeat (%v) must be at most half of election.timeout (%v); lower the one or raise the other", timing.Heartbeat, timing.Timeout)
	case (w.Clients > 0 || w.Trace != nil) && w.RampTo != nil:
		return r.stated.blame("workload.ramp_to").errorf("only an open loop has a rate to ramp; set workload.rate")
	}
	if !r.Protocol.Leaderless {
		r.Workload.Proposers = 1
	}
	return nil
}

// checkProtocol opens a replica, to learn whether it takes its options and has what is needed.
func (r *resolver) checkProtocol() error {
	can, err := r.Protocol.Probe(r.NodeConfig(1, 0).Replica)
	if err != nil {
		var suspects []string
		for _, key := range r.Protocol.Keys {
			if name := normalize(r.Protocol.Name + "." + key.Name); len(key.Choices) == 0 && r.stated.has(name) {
				suspects = append(suspects, name)
			}
		}
		if suspects == nil {
			suspects = []string{"protocols"}
		}
		return r.stated.blame(suspects...).errorf("%s refuses these settings: %v", r.Protocol.Name, err)
	}
	lacks := func(key, what string) error {
		return r.stated.blame(key).errorf("%s has no %s; remove that, or leave the protocol out", r.Protocol.Name, what)
	}
	if !can.Reads && r.Node.IndexReads {
		return lacks("reads", "index reads")
	}
	for _, f := range r.Faults {
		if !can.Transfer && f.Kind == netem.Transfer {
			return lacks("faults", "leader transfer")
		}
		if !can.Replace && f.Kind == netem.Replace {
			return lacks("faults", "member replacement")
		}
	}
	return nil
}
