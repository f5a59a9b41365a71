package bench_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
)

// Each case is another value for a key, and then the settings under which it has a say.
func keyCases(dir string) map[string][]string {
	const (
		crash    = "faults=[{at: 50ms, crash: leader, for: 300ms}]"
		lagging  = "faults=[{at: 0s, crash: 3, for: 300ms}]"
		outage   = "faults=[{at: 50ms, crash: [1, 2], for: 500ms}]"
		datagram = "network.transport=datagram"
		busy     = "workload.rate=20000"
	)
	backingOff := []string{outage, "election.backoff={policy: exponential, base: 50ms, max: 60ms}"}
	wan := []string{"hardware=wan", "warmup=2s"}
	return map[string][]string{
		"nodes": {"5"}, "leader": {"2", "overrides=[{node: 2, set: {cpu.request: 1ms}}]"}, "seed": {"2"}, "trials": {"2"},
		"warmup": {"150ms"}, "duration": {"600ms"}, "drain": {"0s"}, "hardware": {"ideal"}, "reads": {"index", "workload.reads=50%"},
		"clock.drift": {"20%"}, "faults": {"[{at: 1ms, pause: 1, for: 9ms}]"}, "overrides": {"[{link: [1, 2], set: {network.delay: 5ms}}]"},

		"network.delay": {"1ms"}, "network.jitter": {"200us"}, "network.loss": {"5%"}, "network.duplicate": {"50%", datagram},
		"network.reorder": {"50%", datagram}, "network.reorder_by": {"1ms", datagram, "network.reorder=50%"},
		"network.client_delay": {"1ms"}, "network.client_loss": {"5%"}, "network.transport": {"datagram", "network.loss=5%"},
		"network.min_rto": {"1us", "network.loss=20%"}, "network.rtt": {"five-regions", "warmup=2s"},
		"network.regions": append([]string{"[asia, europe, us-east]"}, wan...), "network.client_regions": append([]string{"[asia]"}, wan...),
		"network.rate": {"10mbit"}, "network.queue": {"1B", "network.rate=10mbit"},
		"disk.sync": {"2ms"}, "disk.jitter": {"0%"}, "disk.rate": {"1MB/s"}, "disk.torn": {"100%", "disk.sync=20ms", "faults=[{at: 100ms, crash: all, for: 1ms}]"},
		"cpu.message": {"50us"}, "cpu.kib": {"500us"}, "cpu.request": {"50us"}, "cpu.command": {"50us"},

		"workload.rate": {"300"}, "workload.clients": {"2"}, "workload.trace": {filepath.Join(dir, "trace.csv")}, "workload.pool": {"1"},
		"workload.arrivals": {"constant"}, "workload.burst.length": {"50ms", "workload.arrivals=bursty"},
		"workload.burst.gap": {"20ms", "workload.arrivals=bursty"}, "workload.ramp_to": {"2000"}, "workload.ycsb": {filepath.Join(dir, "ycsb")},
		"workload.reads": {"50%"}, "workload.value": {"{16B: 50%, 4KiB: 50%}"},
		"workload.keys":         {"3", "workload.reads=50%", "network.rate=10mbit"},
		"workload.distribution": {"zipfian", "workload.reads=50%", "network.rate=10mbit"},
		"workload.timeout":      {"10ms", crash}, "workload.proposers": {"3", "protocols=basicpaxos", "election.backoff=exponential"},
		"workload.backoff.policy": {"fixed", crash}, "workload.backoff.base": {"30ms", crash},
		"workload.backoff.max": {"6ms", crash}, "workload.backoff.jitter": {"false", crash},

		"batch.size": {"1", busy}, "batch.bytes": {"200B", busy}, "batch.linger": {"2ms"}, "batch.window": {"1"}, "batch.queue": {"1", busy},
		"replication.message_bytes": {"200B", lagging}, "replication.inflight": {"1"},
		"replication.inflight_bytes": {"100B", "replication.message_bytes=100B"},
		"snapshot.every":             {"10", lagging, "snapshot.keep=0"}, "snapshot.keep": {"0", lagging, "snapshot.every=10"},
		"snapshot.bytes": {"1KiB", lagging, "snapshot.every=1000000"},

		"election.timeout": {"50ms", crash}, "election.spread": {"10ms", crash}, "election.heartbeat": {"5ms"},
		"election.prevote": {"false", crash}, "election.check_quorum": {"false", "faults=[{at: 50ms, isolate: 1, oneway: true}]"},
		// A Paxos acceptor promises every newer ballot that it hears, so there the two rules rarely part.
		"election.reset": {"vote", "protocols=raft", "election.prevote=false", "election.check_quorum=false", "nodes=5", "trials=8", "election.spread=3ms", "network.delay=1ms..8ms",
			"faults=[{at: 0s, drop: append, to: [4, 5], for: 100ms}, {at: 0s, cut: [[2, 3]]}, {at: 100ms, crash: 1}]"},
		"election.backoff.policy": {"fixed", outage}, "election.backoff.base": append([]string{"1ms"}, backingOff...),
		"election.backoff.max": append([]string{"1s", "election.timeout=40ms"}, backingOff...), "election.backoff.jitter": append([]string{"false"}, backingOff...),
		"multipaxos.commit_notice": {"piggyback", "protocols=multipaxos"},
	}
}

func TestEveryKeyChangesBehaviour(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "trace.csv"), []byte("time_s\n0.1\n0.2\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ycsb"), []byte("readproportion=1\n"), 0o600))
	cases := keyCases(dir)
	// These shape the scenario and its report, and have tests of their own.
	outline := strings.Fields("question focus protocols sweep tune reference")
	for _, key := range scenario.Keys(labtest.Protocols()) {
		if slices.Contains(outline, key.Name) {
			continue
		}
		t.Run(key.Name, func(t *testing.T) {
			require.Contains(t, cases, key.Name)
			const base = "{trials: 1, warmup: 100ms, duration: 800ms, workload.rate: 500}"
			context := cases[key.Name][1:]
			without, with := labtest.Run(t, base, context...), labtest.Run(t, base, append(slices.Clone(context), key.Name+"="+cases[key.Name][0])...)
			for protocol, p := range with.Protocols {
				assert.False(t, assert.ObjectsAreEqual(without.At(0, protocol), with.At(0, protocol)), "it does nothing for %s", p.Label)
			}
		})
	}
}
