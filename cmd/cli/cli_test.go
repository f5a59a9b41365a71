package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/cmd/cli"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/replog"
)

// The test binary doubles as the program, for replica processes and for runs that get killed.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		protocols := labtest.Protocols()
		if os.Args[1] == "node" {
			protocols = append(protocols, panicking())
		}
		cli.Main(protocols...)
	}
	os.Exit(m.Run())
}

type panicky struct{ replog.Replica }

func (panicky) Propose(time.Duration, []byte) error { panic("oops") }

func panicking() replog.Protocol {
	return replog.Protocol{Name: "panicky", Open: func(cfg replog.Config, records [][]byte) (replog.Replica, error) {
		replica, err := labtest.Protocols()[0].Open(cfg, records)
		return panicky{replica}, err
	}}
}

// run runs a command in this process, and returns its results and its warnings.
func run(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	got := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs}, labtest.Protocols()...)
	require.Equal(t, status, got, "%v\n%s%s", args, &out, &errs)
	return out.String(), errs.String()
}

// spawn starts a command as a process, and kills it when the test ends.
func spawn(t *testing.T, stdout io.Writer, args ...string) *exec.Cmd {
	program, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout = stdout
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// inFolder moves to an empty folder with the scenario s.yaml.
func inFolder(t *testing.T, yaml string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("s.yaml", []byte(yaml), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func rows(t *testing.T, dir string) (all []map[string]string) {
	records, err := csv.NewReader(strings.NewReader(read(t, dir+"/runs.csv"))).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		all = append(all, row)
	}
	return all
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 5*time.Millisecond)
}

const small = "{trials: 3, warmup: 50ms, duration: 200ms, workload.rate: 1000, sweep: {batch.window: [1, 16]}}"

func TestRunFillsAFolderAndNeverOverwritesIt(t *testing.T) {
	inFolder(t, small)
	out, _ := run(t, cli.Done, "run", "s.yaml", "--out", "a", "--pdf", "--width", "column")
	assert.Contains(t, out, "95% interval")
	for _, name := range strings.Fields("results.json bench.txt report.html plots/s-sweep.svg plots/s-sweep.png plots/s-sweep.pdf plots/s-sweep.csv") {
		assert.FileExists(t, filepath.Join("a", name))
	}
	table := rows(t, "a")
	require.Len(t, table, 12)
	assert.Subset(t, table[11], map[string]string{"scenario": "s", "protocol": "raft", "mode": "sim", "trial": "3", "batch.window": "16", "election_ms": "", "recovered": "true", "safety": "ok"})
	assert.NotRegexp(t, `(src|href)="(http|//)`, read(t, "a/report.html"), "the page works offline")

	logs, err := filepath.Glob("a/latency/*.hlog")
	require.NoError(t, err)
	require.Len(t, logs, 4)
	histogram, err := hdrhistogram.NewHistogramLogReader(strings.NewReader(read(t, logs[0]))).NextIntervalHistogram()
	require.NoError(t, err)
	assert.InEpsilon(t, number(t, table[0]["p50_ms"])*1e6, histogram.ValueAtPercentile(50), 1e-6)

	_, warning := run(t, cli.BadInput, "run", "s.yaml", "--out", "a")
	assert.Contains(t, warning, "never overwritten")
}

func number(t *testing.T, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return n
}

func TestBadInputExitsWith2AndLeavesNothing(t *testing.T) {
	inFolder(t, "nodes: 3\nbatch: {size: lots}")
	for want, args := range map[string][]string{
		"s.yaml:2: batch.size: lots is not valid": {"run", "s.yaml"},
		"did you mean latency?":                   {"run", "latencu"},
		"write KEY=VALUE":                         {"compare", "--set", "nodes"},
		"K from 1 to N":                           {"run", "latency", "--shard", "0/2"},
		"time does not advance":                   {"run", "latency", "--set", "hardware=ideal", "--set", "workload.clients=50"},
		"nothing to search":                       {"tune", "latency"},
		"no benchmark results":                    {"report", "s.yaml"},
		"verify has no sweep":                     {"verify", "--set", "sweep.nodes=[3, 5]"},
		"write one of multipaxos":                 {"verify", "--protocol", "zab"},
		"needs a shared secret":                   {"node", "--listen", "0.0.0.0:0"},
		"unknown flag":                            {"list", "--all"},
	} {
		_, message := run(t, cli.BadInput, args...)
		assert.Contains(t, message, want)
	}
	left, _ := filepath.Glob("results/*")
	assert.Empty(t, left)
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for command := range strings.FieldsSeq("compare run list tune report explain verify calibrate node") {
		out, _ := run(t, cli.Done, command, "--help")
		assert.Regexp(t, "(?s)Examples.*quorumlab "+command, out)
	}
	keys, _ := run(t, cli.Done, "list", "keys")
	assert.Contains(t, keys, "multipaxos.commit_notice: eager\n")
	out, _ := run(t, cli.Done, "--version")
	assert.Contains(t, out, "quorumlab ")
}

func TestShardsMergeToTheUnshardedTable(t *testing.T) {
	inFolder(t, small)
	run(t, cli.Done, "run", "s.yaml", "--out", "whole")
	for _, k := range []string{"1", "2", "3"} {
		run(t, cli.Done, "run", "s.yaml", "--shard", k+"/3", "--out", k)
	}
	run(t, cli.Done, "report", "3", "1", "2", "--out", "merged")
	assert.Equal(t, read(t, "whole/runs.csv"), read(t, "merged/runs.csv"))

	run(t, cli.Done, "run", "s.yaml", "--shard", "2/3", "--set", "nodes=5", "--out", "other")
	for want, inputs := range map[string][]string{"shard 2/3 is missing": {"1", "3"}, "shard 2/3 in other does not match": {"1", "other", "3"}, "given twice": {"1", "1"}} {
		_, message := run(t, cli.BadInput, append([]string{"report"}, inputs...)...)
		assert.Contains(t, message, want)
	}
}

func TestAStoppedRunResumesToTheSameTable(t *testing.T) {
	inFolder(t, "{trials: 60, warmup: 50ms, duration: 1s, workload.rate: 1000}")
	run(t, cli.Done, "run", "s.yaml", "--out", "whole")
	for dir, signal := range map[string]os.Signal{"interrupted": os.Interrupt, "killed": os.Kill} {
		process := spawn(t, nil, "run", "s.yaml", "--out", dir)
		eventually(t, func() bool {
			journal, _ := os.ReadFile(dir + "/journal.jsonl")
			return bytes.Count(journal, []byte("\n")) > 3
		})
		require.NoError(t, process.Process.Signal(signal))
		require.Error(t, process.Wait())
		if signal == os.Kill {
			journal := read(t, dir+"/journal.jsonl")
			require.NoError(t, os.WriteFile(dir+"/journal.jsonl", []byte(journal[:len(journal)-20]), 0o600)) // in mid-line
		} else {
			assert.NotEmpty(t, rows(t, dir))
		}
		out, _ := run(t, cli.Done, "report", dir)
		assert.Contains(t, out, "Incomplete")

		_, message := run(t, cli.BadInput, "run", "s.yaml", "--out", dir, "--resume", "--set", "seed=2")
		assert.Contains(t, message, "cannot resume")
		run(t, cli.Done, "run", "s.yaml", "--out", dir, "--resume")
		assert.Equal(t, read(t, "whole/runs.csv"), read(t, dir+"/runs.csv"))
	}
}

func TestABaselineGatesFoldersAndBenchmarkOutput(t *testing.T) {
	inFolder(t, small)
	run(t, cli.Done, "run", "s.yaml", "--out", "old")
	run(t, cli.Done, "run", "s.yaml", "--out", "slow", "--set", "disk.sync=2ms")
	for _, file := range []string{"", "/bench.txt"} {
		out, _ := run(t, cli.Failed, "report", "slow"+file, "--baseline", "old"+file, "--fail-if", "p99_ms > +5%")
		assert.Equal(t, 4, strings.Count(out, "Regression"))
		run(t, cli.Done, "report", "old"+file, "--baseline", "slow"+file, "--fail-if", "p99_ms > +5%")
	}
	run(t, cli.Failed, "report", "slow", "--fail-if", "p99_ms > 3")
	run(t, cli.BadInput, "report", "slow", "--baseline", "old", "--fail-if", "p98_ms > +5%")
}

func TestBenchmarkOutputFromAPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	const output = `goos: linux
BenchmarkCore/protocol=a/size=16-2   100   510 ns/op   0 allocs/op
BenchmarkCore/protocol=a/size=16-2   100   490 ns/op   0 allocs/op
BenchmarkCore/protocol=b/size=16-2   100   1020 ns/op   9 allocs/op
BenchmarkCore/protocol=b/size=16-2   100   980 ns/op   9 allocs/op
PASS
`
	var out bytes.Buffer
	require.Equal(t, cli.Done, cli.Run(t.Context(), []string{"report"}, cli.Streams{In: strings.NewReader(output), Out: &out, Err: io.Discard}))
	assert.Contains(t, out.String(), "a 500 ns, b 1000 ns; ratio 0.5")
}

func TestLabelsStayText(t *testing.T) {
	inFolder(t, `
protocols: [{name: raft, label: '<script>alert("x")</script>'}, {name: multipaxos, label: '=1+1,"../../up"'}]
question: "<b>\u001b[31m"
trials: 2
warmup: 50ms
duration: 500ms
workload.rate: 200
faults: [{at: 50ms, crash: leader}]
sweep: {cases: {"@x'; rm -rf </text>": {}, ../y: {nodes: 5}}}`)
	out, _ := run(t, cli.Done, "run", "s.yaml", "--out", "deep/in")
	run(t, cli.Done, "explain", "s.yaml", "--out", "deep/diagram")
	assert.NotContains(t, out, "\x1b")
	assert.Subset(t, rows(t, "deep/in")[2], map[string]string{"protocol": `'=1+1,"../../up"`, "case": "'@x'; rm -rf </text>"})
	require.NoError(t, filepath.WalkDir("deep", func(path string, _ fs.DirEntry, err error) error {
		assert.Regexp(t, `^deep(/(in|diagram)(/(plots|latency))?(/[\w.-]+)?)?$`, filepath.ToSlash(path))
		switch filepath.Ext(path) {
		case ".html":
			assert.NotRegexp(t, "<script|<b>", read(t, path))
		case ".csv":
			assert.NotRegexp(t, regexp.MustCompile(`(?m)(^|,)"?[=@]`), read(t, path))
		case ".svg":
			assert.NotContains(t, read(t, path), "<script")
			for decoder := xml.NewDecoder(strings.NewReader(read(t, path))); err == nil; {
				_, err = decoder.Token()
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
		}
		return err
	}))
}

func TestAKeptFolderOpensWholeAndANewerOneIsRefused(t *testing.T) {
	kept, err := filepath.Abs("testdata/format-1")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	run(t, cli.Done, "report", kept, "--out", "again")
	for i, row := range rows(t, kept) {
		assert.Subset(t, rows(t, "again")[i], row)
	}
	assert.JSONEq(t, read(t, kept+"/results.json"), read(t, "again/results.json"))

	require.NoError(t, os.WriteFile("again/results.json", []byte(`{"scenarios": 7, "format": 2}`), 0o600))
	_, message := run(t, cli.BadInput, "report", "again")
	assert.Contains(t, message, "install a newer quorumlab")
}

func TestTuneExitsWith1WhenNothingMeetsTheLimits(t *testing.T) {
	inFolder(t, `{trials: 1, warmup: 50ms, duration: 100ms, workload.rate: 1000,
  tune: {minimize: msgs_per_op, subject_to: "p99_ms < 5", budget: 12, search: {batch.linger: 0s..10ms, batch.size: [1, 64]}}}`)
	run(t, cli.Done, "tune", "s.yaml", "--out", "a")
	assert.FileExists(t, "a/plots/search-keys.png")
	run(t, cli.Done, "run", "a/best.yaml")

	out, _ := run(t, cli.Failed, "tune", "s.yaml", "--out", "b", "--set", "tune.subject_to=p99_ms < 0.1")
	assert.Contains(t, out, "nearest miss")
	assert.NoFileExists(t, "b/best.yaml")
}

func TestEmptyConstantAndStuckSeriesDraw(t *testing.T) {
	inFolder(t, "{trials: 2, warmup: 50ms, duration: 400ms, drain: 0s, workload.rate: 100, faults: [{at: 0s, crash: all}], sweep: {workload.rate: [0, 100]}}")
	out, _ := run(t, cli.Done, "run", "s.yaml", "--out", "a")
	assert.Contains(t, out, "2 never recovered")
	assert.Contains(t, read(t, "a/plots/s-failover.csv"), "never recovered")

	run(t, cli.Done, "run", "s.yaml", "--out", "b", "--set", "hardware=ideal", "--set", "faults=[]", "--set", "trials=1",
		"--set", "sweep={nodes: [1, 2, 3, 4, 5], batch.size: [1, 2, 3, 4, 5]}")
	assert.Contains(t, read(t, "b/plots/s-sweep.svg"), "highest", "two long axes make heat maps")
}
