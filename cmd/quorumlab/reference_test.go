package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/internal/trial"
)

var update = flag.Bool("update", false, "write the table of keys into docs/scenarios.md")

func page(t *testing.T, name string) string {
	data, err := os.ReadFile("../../" + name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTheTableOfKeysIsTheCodes(t *testing.T) {
	const name, header = "docs/scenarios.md", "| Key | Default | Meaning |\n|---|---|---|\n"
	var table strings.Builder
	for _, key := range scenario.Keys(labtest.Protocols()) {
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", key.Name, key.Default, key.Doc)
	}
	before, rest, _ := strings.Cut(page(t, name), header)
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + header + table.String() + "\n" + after
	if *update {
		require.NoError(t, os.WriteFile("../../"+name, []byte(want), 0o600))
	}
	assert.Equal(t, want, page(t, name), "run: go test ./cmd/quorumlab -update")
}

func TestEveryColumnIsDocumented(t *testing.T) {
	for _, column := range trial.ColumnNames() {
		assert.Contains(t, page(t, "docs/results.md"), "`"+column+"`")
	}
}
