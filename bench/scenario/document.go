package scenario

import (
	"maps"
)

// document is the keys that have been given a value, in layers: file, flags, sweep, protocol.
type document struct {
	entries map[string]entry
	layers  int
}

type entry struct {
	value
	layer int
}

// rivals lists for a key those that it replaces. In one layer they contradict it.
var rivals = map[string][]string{
	"workload.rate":    {"workload.clients", "workload.trace"},
	"workload.clients": {"workload.rate", "workload.trace"},
	"workload.trace":   {"workload.rate", "workload.clients"},
	"network.rtt":      {"network.delay", "network.client_delay"},
}

// with returns the document with one more layer.
func (d document) with(assignments []assignment) (document, error) {
	d = document{maps.Clone(d.entries), d.layers + 1}
	if d.entries == nil {
		d.entries = map[string]entry{}
	}
	for _, a := range assignments {
		old, had := d.entries[a.key.Name]
		if had && old.layer == d.layers && a.path == "" {
			return d, a.errorf("already set at %s; remove one", old.Place)
		}
		old.key = a.key.Name
		v, err := old.patched(a.path, a.value)
		if err != nil {
			return d, err
		}
		d.entries[a.key.Name] = entry{v, d.layers}
	}
	for _, a := range assignments {
		for _, rival := range rivals[a.key.Name] {
			if other, ok := d.entries[rival]; ok && other.layer == d.layers {
				return d, a.errorf("contradicts %s at %s; keep one of them", rival, other.Place)
			}
			delete(d.entries, rival)
		}
	}
	return d, nil
}

func (d document) get(key string) (value, bool) {
	e, ok := d.entries[key]
	return e.value, ok
}

func (d document) has(key string) bool {
	_, ok := d.entries[key]
	return ok
}

// blame returns the value of the key that was set last, for an error about their combination.
func (d document) blame(keys ...string) value {
	culprit := entry{value: value{key: keys[0]}}
	for _, key := range keys {
		if e, ok := d.entries[key]; ok && e.layer > culprit.layer {
			culprit = e
		}
	}
	return culprit.value
}
