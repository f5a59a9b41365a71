//go:build planted

package verify_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/verify"
)

// edit replaces text in a file of the product, for one build.
type edit struct{ file, old, new string }

var localRead = edit{"internal/node/clients.go", "n.reads.queue.Push(c)", "n.read(c)"}

var plants = []struct {
	name, protocols, symptom string
	edits                    []edit
}{
	{"reply before sync", "multipaxos raft basicpaxos", "", []edit{{"replog/outbox.go", "return seq <= o.durable", "return seq <= o.written"}}},
	{"promise forgotten on restart", "multipaxos", "", []edit{{"multipaxos/internal/paxos/recovery.go", "\t\ta.Promised = ballot\n", ""}}},
	{"highest accepted value ignored", "multipaxos", "", []edit{{"multipaxos/campaign.go", "v.ballot > c.adopted[index].ballot", "v.ballot > 0 && c.adopted[index].ballot == 0"}}},
	{"accepted values ignored", "basicpaxos", "", []edit{{"multipaxos/basicpaxos/proposer.go", "ballot > a.valueBallot", "ballot > a.valueBallot && a.own == nil"}}},
	{"quorum one too small", "multipaxos basicpaxos", "", []edit{{"replog/set.go", "> voters.Len()/2", ">= voters.Len()/2"}}},
	{"apply past a hole", "multipaxos", "", []edit{{"multipaxos/follower.go",
		" && r.Log.At(r.Chosen+1).Accepted == r.Promised {", " {\nif r.Log.At(r.Chosen+1).Value == nil {\nr.Log.Put(r.Chosen+1, paxos.NoOp)\n} else if r.Log.At(r.Chosen+1).Accepted != r.Promised {\nbreak\n}"}}},
	{"retry applied twice", "multipaxos raft", "", []edit{{"internal/kv/store.go", "if c.Seq <= last.seq {", "if c.Seq < last.seq {"}}},
	{"de-duplication missing from the snapshot", "multipaxos raft", "", []edit{{"internal/kv/snapshot.go", "le.AppendUint32(to, last.seq)", "le.AppendUint32(to, 0)"}}},
	{"local read at a deposed leader", "multipaxos raft", "", []edit{{"internal/node/reads.go", "\tr.rounds.Push(token)\n",
		"\tr.rounds.Push(token)\nif n.status.Stage == replog.Settled {\nn.serveReads([]replog.Grant{{Token: token, Index: n.status.Commit}})\n}\n"}}},
	{"vote request sent before its term is durable", "raft", "", []edit{{"raftadapter/ready.go", "votes = append(votes, m)", "r.send(now, m)"}}},
	{"stale read, with Porcupine the only judge", "multipaxos", "Porcupine", []edit{localRead,
		{"internal/trial/monitor.go", "m.violation = m.history.Answered(c.Client, r)", ""},
		{"internal/trial/finish.go", "m.violation = m.history.Finish()", ""}}},
}

// Each fault is planted with an overlay, so the product has no switch for it. The builds take a
// minute, hence the tag: go test -tags planted ./bench/verify
func TestPlantedFaultsAreCaught(t *testing.T) {
	for _, plant := range plants {
		t.Run(plant.name, func(t *testing.T) {
			hunt := buildWith(t, plant.edits)
			for protocol := range strings.FieldsSeq(plant.protocols) {
				output, err := exec.CommandContext(t.Context(), hunt, "-seeds", "1000", protocol).Output()
				require.NoError(t, err)
				var sum verify.Summary
				require.NoError(t, json.Unmarshal(output, &sum))
				require.NotNil(t, sum.Failure, "1,000 seeds of %s passed", protocol)
				assert.Contains(t, sum.Failure.Problem, plant.symptom)
				t.Logf("%s: seed %d, %d faults: %s", protocol, sum.Failure.Seed, sum.Failure.Faults, sum.Failure.Problem)
			}
		})
	}
}

func buildWith(t *testing.T, edits []edit) (program string) {
	dir, replace := t.TempDir(), map[string]string{}
	for _, e := range edits {
		original, err := filepath.Abs(filepath.Join("..", "..", e.file))
		require.NoError(t, err)
		source, err := os.ReadFile(original)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), e.old), "%s has changed; mend this edit", e.file)
		replace[original] = filepath.Join(dir, filepath.Base(e.file))
		require.NoError(t, os.WriteFile(replace[original], []byte(strings.Replace(string(source), e.old, e.new, 1)), 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	program = filepath.Join(dir, "hunt")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "./testdata/hunt").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}
