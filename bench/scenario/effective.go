package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/replog/backoff"
)

// Effective is a key with the value that a run had.
type Effective struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Stated says that the scenario or a flag gave it.
	Stated bool `json:"stated,omitempty"`
}

// Effective lists the value of every key that has one, defaults included.
func (s *Setting) Effective() (all []Effective) {
	n, timing := &s.spec.Node, &s.spec.Node.Replica.Election
	w := &s.spec.Workload
	derived := map[string]any{
		"duration": s.spec.Duration, "workload.timeout": w.Timeout, "replication.inflight": n.Replica.Limits.InflightMessages,
		"election.timeout": timing.Timeout, "election.spread": timing.Spread, "election.heartbeat": timing.Heartbeat,
		"election.backoff.policy": cmp.Or(timing.Backoff.Policy, backoff.None),
		"snapshot.every":          s.catalog.byName["snapshot.every"].Default,
	}
	var displaced []string
	if w.Clients > 0 || w.Trace != nil {
		displaced = append(displaced, "workload.rate")
	}
	if s.stated.has("workload.ycsb") {
		displaced = append(displaced, "workload.reads", "workload.value", "workload.keys", "workload.distribution")
	}
	if s.stated.has("network.rtt") {
		displaced = append(displaced, rivals["network.rtt"]...)
	}
	for _, k := range s.catalog.keys {
		e := Effective{Key: k.Name, Value: k.Default}
		if v, ok := s.stated.get(k.Name); ok {
			e.Value, e.Stated = v.typed(), true
		} else if slices.Contains(displaced, k.Name) {
			continue
		} else if v, ok := s.preset.get(k.Name); ok {
			e.Value = v.typed()
		} else if v, ok := derived[k.Name]; ok {
			e.Value = fmt.Sprint(v)
		} else if e.Value == "" || strings.HasPrefix(e.Value, "(") {
			continue
		}
		if !slices.Contains(outlineKeys, k.Name) {
			all = append(all, e)
		}
	}
	return all
}
