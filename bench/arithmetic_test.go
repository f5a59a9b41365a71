package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/labtest"
)

// With only the named costs, the answer can be worked out by hand.
const ideal = "hardware: ideal\ntrials: 1\nwarmup: 500ms\nduration: 2s\n"

func near(column string, want float64, bottleneck string) func(*testing.T, results.Trial) {
	return func(t *testing.T, trial results.Trial) {
		t.Logf("%s is %.6g, and %.6g by hand", column, trial.Metrics[column], want)
		assert.InEpsilon(t, want, trial.Metrics[column], 0.02)
		assert.Equal(t, bottleneck, trial.Bottleneck)
	}
}

func TestArithmeticLatency(t *testing.T) {
	const c, d, s = 1.0, 2.0, 3.0
	labtest.Each(t, ideal+"workload.clients: 1\nnetwork: {client_delay: 1ms, delay: 2ms}\ndisk.sync: 3ms\nsweep: {nodes: [3, 5]}",
		near("p50_ms", 2*c+2*d+s, "none"))
}

func TestArithmeticWindow(t *testing.T) {
	const b, w, d = 8, 4, 0.002
	labtest.Each(t, ideal+"workload: {clients: 64, timeout: 1h}\nbatch: {size: 8, window: 4}\nnetwork.delay: 2ms",
		near("throughput_ops", b*w/(2*d), "window"))
}

func TestArithmeticBandwidth(t *testing.T) {
	const r, v = 100e6, 16384.0
	// A command has 17 bytes of header, and a packet 66 for each 1,448.
	const onTheWire = (v + 17) * (1448 + 66) / 1448
	for _, n := range []float64{3, 5} {
		labtest.Each(t, ideal+"workload: {clients: 16, value: 16KiB, timeout: 1h}\nnetwork.rate: 100mbit\nbatch.size: 1",
			near("throughput_ops", r/(8*onTheWire*(n-1)), "network"), fmt.Sprint("nodes=", n), "duration=4s")
	}
}

func TestArithmeticRegions(t *testing.T) {
	matrix := filepath.Join(t.TempDir(), "rtt.csv")
	require.NoError(t, os.WriteFile(matrix, []byte(",a,b,c,d\na,1,20,80,50\nb,20,1,60,90\nc,80,60,1,30\nd,50,90,30,1\n"), 0o600))
	const scenario = ideal + "workload.clients: 1\nnetwork: {regions: [a, b, c], client_regions: [d]}"
	labtest.Each(t, scenario, near("p50_ms", 50+20, "none"), "network.rtt="+matrix)
	labtest.Each(t, scenario, near("p50_ms", 30+60, "none"), "network.rtt="+matrix, "leader=3")
	labtest.Each(t, scenario, func(t *testing.T, trial results.Trial) {
		near("region_a_p50_ms", 1+20, "none")(t, trial)
		near("region_c_p50_ms", 80+20, "none")(t, trial)
	}, "network.rtt="+matrix, "network.client_regions=[a, c]", "workload.clients=2")
}

func TestBottleneckIsNamed(t *testing.T) {
	const loaded = ideal + "workload: {clients: 512, timeout: 1h}\nnetwork.delay: 100us\n"
	labtest.Each(t, loaded+"cpu.request: 100us", near("throughput_ops", 10_000, "cpu"))
	labtest.Each(t, loaded+"disk.rate: 1450kB/s\nbatch.window: 64", func(t *testing.T, trial results.Trial) { assert.Equal(t, "disk", trial.Bottleneck) })
	labtest.Each(t, loaded+"disk.sync: 9.8ms\nbatch: {size: 10, window: 1}", near("throughput_ops", 1000, "disk"))
}
