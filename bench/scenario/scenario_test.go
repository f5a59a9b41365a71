package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/workload"
)

// resolve loads a scenario that has a file called data beside it.
func resolve(t *testing.T, yaml, data string, sets ...string) (*trial.Spec, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(yaml), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "data"), []byte(data), 0o600))
	s, err := scenario.Load(filepath.Join(dir, "s.yaml"), labtest.Protocols(), sets...)
	if err == nil {
		_, err = bench.NewPlan(bench.Options{}, s)
	}
	if err != nil {
		return nil, err
	}
	setting, err := s.Resolve(0, s.Contestants[0])
	require.NoError(t, err)
	return setting.Spec(1), nil
}

func must(t *testing.T, yaml, data string, sets ...string) *trial.Spec {
	t.Helper()
	spec, err := resolve(t, yaml, data, sets...)
	require.NoError(t, err, "%s\n%s", yaml, data)
	return spec
}

func TestScenariosAsPeopleTypeThem(t *testing.T) {
	const clean = "network:\n  delay: 1500us\n  rate: 1gbit\n  loss: 1%\nworkload:\n  rate: 10000\n  value: 4KiB\n  arrivals: constant\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, yaml := range []string{
		clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n# note\n\n" + clean,
		"Network: {Delay: 1.5 MS, RATE: 1 Gbit/s, loss: 1 %}\nWorkload: {rate: 10_000, value: 4 kib, arrivals: Constant}",
		"network.delay: 1500µs\nnetwork.rate: 125MB/s\nnetwork.loss: '1%'\nworkload.rate: 10,000\nworkload.value: 4096\nworkload.arrivals: constant",
		"network: {<<: {delay: 1500μs}, rate: 1000mbit, loss: 1.0%}\nworkload: {rate: 1e4, value: 4096 bytes, arrivals: constant}",
	} {
		spec := must(t, yaml, "")
		hardware := spec.Hardware(nil)
		assert.Equal(t, netem.Fixed(1500*time.Microsecond), hardware.Links[0][1].Delay)
		assert.Equal(t, netem.Loss{Good: 0.01}, hardware.Links[0][1].Loss)
		assert.Equal(t, netem.Rate(125e6), hardware.Machines[0].Rate)
		assert.InDelta(t, 10_000, spec.Workload.Rate, 0)
		assert.Equal(t, []workload.Sized{{Bytes: 4096, Share: 1}}, spec.Workload.Values)
		assert.Equal(t, workload.Steady, spec.Workload.Arrivals)
	}
}

func TestBadInputNamesLineKeyAndRemedy(t *testing.T) {
	bomb := "question: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("k%d: &a%d [%s]\n", i, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	huge := "sweep:\n"
	for _, key := range strings.Fields("nodes seed batch.size batch.window batch.queue workload.keys workload.pool workload.rate snapshot.every snapshot.keep trials leader") {
		huge += "  " + key + ": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n"
	}
	for yaml, want := range map[string]string{
		"nodes: 3\nbatch:\n  sise: 4":                        "s.yaml:3: batch.sise: unknown key; did you mean batch.size?",
		"netwrok:\n  delay: 1ms":                             "s.yaml:1: netwrok: unknown key; did you mean network?",
		"network:\n  delay: 5":                               "s.yaml:2: network.delay: 5 is not valid; write a time with its unit",
		"disk.fsync: 2ms":                                    "did you mean disk.sync?",
		"network.rtt: 2ms":                                   "write network.delay: 1ms",
		"network.rate: 100mbps":                              "write 100mbit or 100MB/s",
		"network.loss: 0.5":                                  "a percentage with its sign",
		"workload.value: 1,5KB":                              "workload.value: \"1,5KB\" is not valid",
		"workload: {rate: 5, clients: 5}":                    "keep one of them",
		"nodes: 3\nnodes: 5":                                 "s.yaml:2",
		"batch.size: 1\nbatch: {size: 2}":                    "already set at",
		"nodes:\n\t- 3":                                      "spaces, not tabs",
		"nodes: 1000000000":                                  "a whole number from 1 to 63",
		"leader: 4":                                          "there are only 3",
		"election: {timeout: 10ms, heartbeat: 9ms}":          "at most half",
		"faults:\n  - {at: 1s, crash: 4}":                    "s.yaml:2: faults.0.crash: 4 is not valid; write a node from 1 to 3",
		"faults: [{at: 1s, crahs: 1}]":                       "did you mean crash?",
		"faults: [{at: 9s, crash: 1}]":                       "would never fire",
		"faults: [{every: 1ns, pause: 1, for: 1ns}]":         "more than 200,000 times",
		"faults: [{set: {nodes: 5}}]":                        "can be set here",
		"protocols: [raft, raft]":                            "give one a label",
		"protocols: [basicpaxos]\nreads: index":              "s.yaml:2: reads: basicpaxos has no index reads",
		"network.duplicate: 1%":                              "set network.transport: datagram",
		"workload: {keys: 10000, value: 1MiB}\nduration: 1m": "the limit is 2 GiB",
		"workload: {clients: 1M, value: 16MiB, keys: 1}\nbatch.window: 16384\nnodes: 63\nhardware: ideal": "of memory, and the limit here is",
		"faults: [{every: 1ms, isolate: 1, for: 1h}]":                                                     "in force at once",
		"workload.rate: 100M\nduration: 100h":                                                             "the limit is 10^10",
		"sweep: {batch.size: [1, 0]}":                                                                     "sweep.batch.size: 0 is not valid",
		"trials: 1000000":                                                                                 "the limit is 1,000,000",
		"hardware: wan\nnetwork.regions: [us-est, a, b]":                                                  "did you mean us-east?",
		"workload.trace: nowhere.csv":                                                                     "relative to the scenario's file",
		bomb:                                                                                              "use fewer aliases",
		huge:                                                                                              "more than 100,000 points",
		strings.Repeat("&a k: 1\n", 20_000):                                                               "more than 10,000 keys",
		strings.Repeat("? k\n: 1\n", 20_000):                                                              "more than 10,000 keys",
		strings.Repeat("k: 1\n", 100_000):                                                                 "more than 10,000 keys",
		"nodes: " + strings.Repeat("[", 100_000):                                                          "nested more than 32 deep",
	} {
		_, err := resolve(t, yaml, "")
		assert.ErrorAs(t, err, new(*scenario.Error), "%.80s", yaml)
		assert.ErrorContains(t, err, want)
	}
}

func TestFlagsReachIntoListsAndWinOverSweeps(t *testing.T) {
	const yaml = "workload.clients: 4\nfaults: [{at: 1s, crash: 1, for: 2s}]\nsweep: {batch.size: [1, 2], cases: {a: {nodes: 5}, b: {nodes: 7, batch.window: 2}}}"
	sets := []string{"faults.0.for=1s..3s", "batch.size=9", "case=b", "batch.window=3", "workload.rate=7"}
	// The resolved file must say the same as the original with its flags.
	for _, spec := range []*trial.Spec{must(t, yaml, "", sets...), must(t, labtest.Scenario(t, yaml, sets...).YAML(), "")} {
		assert.Equal(t, netem.Between(time.Second, 3*time.Second), *spec.Faults[0].For)
		assert.Equal(t, []int{9, 7, 3, 0}, []int{spec.Node.Batch.Size, spec.Nodes, spec.Node.Batch.Window, spec.Workload.Clients})
	}
}

func TestAFlagWinsOverAContestantUnlessItPicksAPoint(t *testing.T) {
	const yaml = "protocols: [{name: raft, set: {batch: {size: 7, window: 5}, workload.clients: 3}}]\nsweep: {batch.window: [1, 2]}"
	spec := must(t, yaml, "", "batch.size=9", "workload.rate=50", "batch.window=2", "protocols=raft")
	assert.Equal(t, []int{9, 0, 5}, []int{spec.Node.Batch.Size, spec.Workload.Clients, spec.Node.Batch.Window})
}

func TestAFlagIsNeverUndoneInSilence(t *testing.T) {
	const own = "protocols: [{name: raft, set: {batch.size: 7, faults: [{crash: 1, for: 1s}]}}]\n"
	for _, c := range []struct {
		yaml, flag string
		size       int
	}{
		{own + "sweep: {batch.size: [1, 2]}", "batch.size=3", 3},
		{own + "sweep: {batch: [{size: 1, window: 1}, {size: 2, window: 2}]}", "batch.size=3", 3},
		{own + "sweep: {batch: [{size: 1, window: 1}, {size: 2, window: 2}]}", "batch={size: 2, window: 2}", 7},
		{"protocols: {name: raft, set: {batch.size: 7}}", "batch={size: 3}", 3},
	} {
		assert.Equal(t, c.size, must(t, c.yaml, "", c.flag).Node.Batch.Size, c)
	}
	for _, yaml := range []string{own, "sweep: {cases: {a: {faults: [{crash: 1, for: 1s}]}}}"} {
		assert.Equal(t, netem.Fixed(2*time.Second), *must(t, yaml, "", "faults.0.for=2s").Faults[0].For, yaml)
	}
	tuning, err := labtest.Scenario(t, "tune: {minimize: p99_ms, search: {batch: {size: 1..9, window: 1..9}}}", "batch.size=3").Tuning()
	require.NoError(t, err)
	assert.Len(t, tuning.Dimensions, 1)
}

func TestLoadsThatCannotFillTheMemoryAreNotRefused(t *testing.T) {
	const big = "duration: 300s\nworkload.keys: 1M\nworkload.value: 4KiB\n"
	for _, yaml := range []string{
		"workload.rate: 100\nfaults: [{at: 1s, set: {workload.rate: 50k}, for: 1s}]",
		"workload.clients: 500\nbatch: {size: 1, window: 1}\nnetwork.delay: 2ms",
		"workload.clients: 500\ndisk.rate: 1MB/s",
		"workload.clients: 500\nnetwork.rate: 40mbit\nnodes: 5",
	} {
		s := labtest.Scenario(t, big+yaml)
		setting, err := s.Resolve(0, s.Contestants[0])
		require.NoError(t, err, yaml)
		_, err = setting.Memory(false, 4<<30)
		assert.NoError(t, err, yaml)
	}
}

func TestABackoffsTimesTurnItOn(t *testing.T) {
	for yaml, want := range map[string]bool{"": false, "election.backoff.max: 1s": true, "election.backoff: {policy: none, base: 9ms}": false} {
		assert.Equal(t, want, must(t, yaml, "").Node.Replica.Election.Backoff.Policy == "exponential", yaml)
	}
}

func TestOverridesAndSetFaultsHitOnlyTheirTargets(t *testing.T) {
	spec := must(t, `
overrides: [{node: 3, set: {disk.sync: 20ms, network.delay: 5ms}}]
faults: [{set: {network.loss: {rate: 20%, burst: 4}}, link: [1, 2], oneway: true}]`, "")
	h := spec.Hardware([]int{0})
	assert.Equal(t, []time.Duration{500 * time.Microsecond, 20 * time.Millisecond}, []time.Duration{h.Machines[1].Disk.Sync.Typical(), h.Machines[2].Disk.Sync.A})
	assert.Equal(t, []time.Duration{250 * time.Microsecond, 5 * time.Millisecond, 5 * time.Millisecond}, []time.Duration{h.Links[0][1].Delay.A, h.Links[0][2].Delay.A, h.Links[2][0].Delay.A})
	assert.InDelta(t, 0.2, h.Links[0][1].Loss.Mean(), 1e-9)
	assert.Zero(t, h.Links[1][0].Loss)
	assert.Zero(t, spec.Hardware(nil).Links[0][1].Loss)
}

func TestMatricesAsPeopleSaveThem(t *testing.T) {
	const yaml = "nodes: 2\nnetwork: {rtt: data, regions: [East, west]}"
	for _, csv := range []string{
		",east,west\neast,1,20.5\nwest,20.5,1\n",
		"\ufeffRound trips;;\r\n\r\nRegion;EAST;West\r\nEast; 1 ;20,5\r\n;;\r\nWest;;1\r\n",
		"from\tto\trtt (ms)\neast\twest\t20.5 ms\neast\teast\t1\n",
		"From,To,min_ms,avg_ms\neast,east,0,1\neast,west,3,20.5\nwest,east,3,\"20.5\"\n",
	} {
		h := must(t, yaml, csv).Hardware(nil)
		assert.Equal(t, []time.Duration{10250 * time.Microsecond, 10250 * time.Microsecond, 500 * time.Microsecond},
			[]time.Duration{h.Links[0][1].Delay.A, h.Links[1][0].Delay.A, h.ToNode[0][0].A}, csv)
	}
	for csv, want := range map[string]string{
		",east,west\neast,1,fast\n":                "data:2: east to west",
		"from,to,rtt\neast,east,1\nwest,west,1\n":  "no round trip between east and west",
		"from,to,rtt\neast,west,20,5\n":            "data:2: the row has 4 cells",
		"from,to,rtt\neast,west,\"1,234\"\n":       "thousands or decimals",
		"from,to,rtt\neast,west,1\neast,west,2\n":  "given twice",
		"nothing of the kind\nin this file, sorry": "no header row",
	} {
		_, err := resolve(t, yaml, csv)
		assert.ErrorContains(t, err, want)
	}
}

func TestTracesAsPeopleSaveThem(t *testing.T) {
	want := []workload.Traced{{At: 0, Kind: int8(workload.Update), Bytes: 2048}, {At: 1500 * time.Millisecond, Kind: int8(workload.Read), Bytes: -1}}
	for _, csv := range []string{
		"time_s,op,key,bytes\n0,write,a,2048\n1.5,read,a,\n",
		"My trace\r\n\r\nKey;Time_S;OP;Bytes\r\na;1,5;GET;\r\na;0;Put;2 KiB\r\n",
		"time_s,op,key,bytes\n1700000000,w,user7,2_048\n1700000001.5,r,user7\n",
	} {
		spec := must(t, "workload.trace: data", csv)
		assert.Equal(t, want, spec.Workload.Trace, csv)
		assert.Equal(t, 1501*time.Millisecond, spec.Duration)
	}
	for csv, want := range map[string]string{
		"time_s,op\n0,read\n1,explode\n":         "data:3: op",
		"time_s;bytes\n0,5;2.048\n":              "thousands or decimals",
		"time_s,op\n# a comment\n#DIV/0!,read\n": "data:3: time_s",
	} {
		_, err := resolve(t, "workload.trace: data", csv)
		assert.ErrorContains(t, err, want)
	}
}

func TestYCSBProperties(t *testing.T) {
	w := must(t, "workload.ycsb: data", "\ufeff# mine\r\nRecordCount = 2_000 \r\nreadproportion=0\r\nupdateproportion=0\r\nscanproportion=0.95\r\ninsertproportion=0.05\r\n"+
		"requestdistribution=Latest\r\nmaxscanlength=100\r\noperationcount=1000\r\n").Workload
	assert.Equal(t, workload.Mix{workload.Scan: 0.95, workload.Insert: 0.05}, w.Mix)
	assert.Equal(t, []int{2000, 100, 1000, 100}, []int{w.Keys, w.MaxScan, w.RecordBytes, w.Values[0].Bytes})
	assert.Equal(t, workload.Latest, w.Distribution)

	assert.Equal(t, workload.Mix{workload.Read: 0.95, workload.Update: 0.05}, must(t, "workload.ycsb: data", "recordcount=10").Workload.Mix)
	_, err := resolve(t, "workload.ycsb: data", "recordcount=10\nrequestdistribution=hotspot")
	assert.ErrorContains(t, err, "data:2: requestdistribution")
}

func FuzzScenario(f *testing.F) {
	for _, name := range scenario.Builtins() {
		text, _ := scenario.Builtin(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenario.Parse(filepath.Join(t.TempDir(), "fuzz.yaml"), text, labtest.Protocols())
		if err == nil {
			_, _ = s.Tuning() // most have none
			_, err = s.Resolve(s.Points()-1, s.Contestants[0])
		}
		if err != nil {
			require.ErrorAs(t, err, new(*scenario.Error))
		}
	})
}
