//go:build linux

package cli_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/cmd/cli"
)

// These tests assert what holds on a machine of any speed. A long drain costs nothing unless needed.
const liveBase = "hardware: ideal\ntrials: 1\nwarmup: 200ms\ndrain: 60s\nworkload.rate: 500\n"

func assertAllServed(t *testing.T, dir string, want int) []map[string]string {
	table := rows(t, dir)
	require.Len(t, table, want)
	for _, row := range table {
		assert.Subset(t, row, map[string]string{"mode": "live", "safety": "ok", "unfinished": "0"})
		assert.Positive(t, number(t, row["offered_ops"]))
	}
	left, _ := filepath.Glob(dir + "/quorumlab-data*")
	assert.Empty(t, left)
	return table
}

func TestLiveNodesRecoverFromKillsAndEveryOtherFault(t *testing.T) {
	inFolder(t, liveBase+`duration: 2s
reads: index
workload.reads: 30%
snapshot: {every: 100, keep: 10}
faults:
  - {at: 100ms, crash: leader, for: 200ms}
  - {at: 700ms, crash: all, for: 50ms}
  - {at: 1200ms, pause: follower, for: 50ms}
  - {at: 1300ms, stall: leader, for: 50ms}
  - {at: 1400ms, isolate: follower, for: 50ms}
  - {at: 1500ms, transfer: follower}
  - {at: 1600ms, replace: follower}`)
	out, _ := run(t, cli.Done, "run", "s.yaml", "--live", "--out", "a")
	assert.Contains(t, out, "prices do not apply")
	for _, row := range assertAllServed(t, "a", 2) {
		assert.GreaterOrEqual(t, number(t, row["downtime_ms"]), 130.0, "nobody leads for a timeout")
		assert.Less(t, number(t, row["replace_ms"]), 60_000.0)
	}
}

func TestTheNetworkModelShapesLiveLinksAndOverlaysSimulation(t *testing.T) {
	inFolder(t, liveBase+"duration: 300ms\nnetwork: {delay: 5ms, client_delay: 2ms}\nprotocols: [multipaxos, basicpaxos]")
	run(t, cli.Done, "run", "s.yaml", "--live", "--out", "a")
	table := assertAllServed(t, "a", 2)
	assert.GreaterOrEqual(t, number(t, table[0]["p50_ms"]), 14.0)
	assert.GreaterOrEqual(t, number(t, table[1]["p50_ms"]), 24.0)
	assert.Positive(t, number(t, table[0]["emulator_late_ms"])*number(t, table[0]["generator_late_ms"]))

	run(t, cli.Done, "run", "s.yaml", "--out", "b")
	run(t, cli.Done, "report", "a", "b", "--out", "both")
	assert.Contains(t, read(t, "both/plots/s-simulated-against-live-percentiles.svg"), "multipaxos simulated")
}

// children returns the running processes whose parent is pid.
func children(pid int) (pids []int) {
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			child, _ := strconv.Atoi(field)
			pids = append(pids, child)
		}
	}
	return pids
}

func state(pid int) string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	return rest[:min(1, len(rest))]
}

func TestKillingTheRunLeavesNoNodeEvenIfPaused(t *testing.T) {
	inFolder(t, liveBase+"duration: 60s\nfaults: [{at: 0s, pause: 3}]")
	process := spawn(t, nil, "run", "s.yaml", "--live", "--out", "a")
	var nodes []int
	eventually(t, func() bool {
		nodes = children(process.Process.Pid)
		return len(nodes) == 3 && strings.Contains(state(nodes[0])+state(nodes[1])+state(nodes[2]), "T")
	})
	require.NoError(t, process.Process.Signal(syscall.SIGKILL))
	eventually(t, func() bool {
		left, _ := filepath.Glob("a/quorumlab-data*")
		return len(left) == 0 && strings.Trim(state(nodes[0])+state(nodes[1])+state(nodes[2]), "Z") == ""
	})
}

func startAgents(t *testing.T) (hosts []string) {
	for _, data := range []string{"n1", "n2", "n3"} {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		spawn(t, writer, "node", "--listen", "127.0.0.1:0", "--data", data)
		line, err := bufio.NewReader(reader).ReadString('\n')
		require.NoError(t, errors.Join(err, reader.Close(), writer.Close()))
		hosts = append(hosts, strings.TrimSpace(strings.TrimPrefix(line, "listening on ")))
	}
	return hosts
}

func TestHostsNeedTheSecretAndShrugOffGarbage(t *testing.T) {
	inFolder(t, liveBase+"duration: 1s\nfaults: [{at: 100ms, crash: 3, for: 200ms}]")
	t.Setenv("QUORUMLAB_SECRET", "correct horse")
	hosts := startAgents(t)
	require.NoError(t, os.WriteFile("wrong", []byte("battery staple\n"), 0o600))
	_, message := run(t, cli.BadInput, "run", "s.yaml", "--hosts", strings.Join(hosts, ","), "--secret-file", "wrong")
	assert.Contains(t, message, "another secret")

	done, closed := make(chan struct{}), make(chan int)
	go func() {
		count := 0
		for ; ; time.Sleep(20 * time.Millisecond) {
			select {
			case <-done:
				closed <- count
				return
			default:
			}
			if conn, err := net.Dial("tcp", hosts[count%2]); err == nil {
				_, _ = conn.Write(bytes.Repeat([]byte{0xFF}, 1000))
				_, _ = io.Copy(io.Discard, conn) // until the node hangs up
				_ = conn.Close()
				count++
			}
		}
	}()
	run(t, cli.Done, "run", "s.yaml", "--hosts", strings.Join(hosts, ","), "--out", "a")
	close(done)
	assert.Greater(t, <-closed, 5)
	assertAllServed(t, "a", 2)
	left, _ := filepath.Glob("n?/*")
	assert.Empty(t, left)
}

func TestAWipedDiskStopsTheRunWithAClearMessage(t *testing.T) {
	inFolder(t, liveBase+"duration: 60s\nfaults: [{at: 0s, crash: 3, every: 500ms, for: 400ms}]")
	go func() {
		for t.Context().Err() == nil {
			time.Sleep(50 * time.Millisecond)
			// Once node 1 has written, the run has started, and node 3 has a log to lose.
			logs, _ := filepath.Glob("a/quorumlab-data*/node[13]/*.log")
			if len(logs) == 2 {
				if first, _ := os.ReadFile(logs[0]); len(first) > 0 && first[0] != 0 {
					_ = os.Remove(logs[1])
				}
			}
		}
	}()
	_, message := run(t, cli.BadInput, "run", "s.yaml", "--live", "--out", "a")
	assert.Contains(t, message, "its disk has been wiped")
}

func TestAPanicInALiveReplicaFailsTheTrialAndNamesItsPlace(t *testing.T) {
	inFolder(t, liveBase+"duration: 20s")
	var out bytes.Buffer
	status := cli.Run(t.Context(), []string{"run", "s.yaml", "--live", "--out", "a"}, cli.Streams{Out: &out, Err: &out}, panicking())
	require.Equal(t, cli.Failed, status, "%s", &out)
	assert.Contains(t, out.String(), "panic: oops, in cli_test.panicky.Propose")
	assert.Equal(t, "violated", rows(t, "a")[0]["safety"])
}
