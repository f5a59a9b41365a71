package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/quorumlab/quorumlab/"

// A package may import those of earlier layers.
var layers = []string{
	"internal/dense internal/digits internal/ring internal/seeds replog/backoff",
	"internal/timeq replog/election",
	"replog",
	"replog/trace internal/kv internal/wal multipaxos/internal/paxos",
	"replog/replogtest multipaxos multipaxos/basicpaxos raftadapter workload netem internal/check internal/node",
	"internal/trial",
	"internal/sim internal/live bench/scenario",
	"bench/results",
	"bench reports/figure reports/sequence",
	"reports bench/explain bench/tune bench/verify bench/calibrate internal/labtest",
	"cmd/cli",
	"cmd/quorumlab",
}

var (
	protocols = strings.Fields("multipaxos multipaxos/basicpaxos multipaxos/internal/paxos raftadapter")
	// simulated code must be a function of its seed.
	simulated = slices.Concat(protocols, strings.Fields("replog replog/election replog/backoff workload netem internal/kv internal/check internal/node internal/trial internal/sim"))
)

func layer(pkg string) int {
	return slices.IndexFunc(layers, func(l string) bool { return slices.Contains(strings.Fields(l), pkg) })
}

func TestImportRules(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		require.GreaterOrEqual(t, layer(pkg), 0, "give %s a layer", pkg)
		for _, path := range fields[1:] {
			assert.NotContains(t, []string{"unsafe", "C"}, path, pkg)
			if slices.Contains(simulated, pkg) {
				assert.NotContains(t, strings.Fields("os net sync crypto/rand math/rand"), path, pkg)
			}
			imported, ours := strings.CutPrefix(path, module)
			if !ours {
				continue
			}
			assert.Less(t, layer(imported), layer(pkg), "%s imports %s, which is not below it", pkg, imported)
			if slices.Contains(protocols, pkg) {
				assert.Regexp(t, `^(replog|internal/ring|multipaxos/internal)`, imported, "%s may know only replog", pkg)
			} else if pkg != "cmd/quorumlab" && pkg != "internal/labtest" {
				assert.NotContains(t, protocols, imported, "%s names a protocol", pkg)
			}
			if strings.HasPrefix(pkg, "reports") {
				assert.NotContains(t, strings.Fields("bench internal/sim internal/live"), imported, "%s runs nothing", pkg)
			}
		}
	}
}
