//go:build manual

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	modules "golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"
)

// These tests take minutes, hence the tag: go test -tags manual ./cmd/quorumlab

func shell(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
}

// copyOfSource returns a folder with the files that git tracks, as they are now.
func copyOfSource(t *testing.T) string {
	dir := t.TempDir()
	shell(t, "../..", `git ls-files -z --cached --others --exclude-standard | tar --null -T - -c | tar -x -C "$TO"`, "TO="+dir)
	return dir
}

// shorten runs each command as written, with fewer trials, settings, seeds and rounds.
const shorten = `
quorumlab() {
  case $1 in
    run | compare) "$PROGRAM" "$@" --set trials=2 ;;
    tune) "$PROGRAM" "$@" --set tune.budget=24 --set tune.confirm=2 ;;
    verify) "$PROGRAM" "$@" --seeds 20 ;;
    *) "$PROGRAM" "$@" ;;
  esac
}
go() {
  if [ "$*" = "test ./..." ]; then return; fi  # that is what runs the other tests
  if [ "$1 $2" = "run ./cmd/quorumlab" ]; then shift 2; quorumlab "$@"
  elif [ "$*" = "run ." ]; then command go run . -rounds 1 -window 200ms -only "1 outstanding"
  elif [ "$1" = test ] && [[ "$*" = *-bench* ]]; then command go "$@" -benchtime 1x -count 2
  else command go "$@"
  fi
}
`

var block = regexp.MustCompile("(?s)```(sh|yaml)\n(.*?)```")

// A block of sh is run. One of yaml that starts with "# NAME" is saved under that name first.
// Blocks of text are for commands that need other machines or that other tests run.
func TestTheManualsCommands(t *testing.T) {
	program := filepath.Join(t.TempDir(), "quorumlab")
	shell(t, ".", `go build -o "$PROGRAM" .`, "PROGRAM="+program)
	dir := copyOfSource(t)
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, path := range append(pages, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, found := range block.FindAllStringSubmatch(page(t, strings.TrimPrefix(path, "../../")), -1) {
				if name, _, _ := strings.Cut(found[2], "\n"); found[1] == "yaml" && strings.HasPrefix(name, "# ") {
					require.NoError(t, os.WriteFile(filepath.Join(dir, name[2:]), []byte(found[2]), 0o600))
					shell(t, dir, shorten+"quorumlab run "+name[2:], "PROGRAM="+program)
				} else if found[1] == "sh" {
					shell(t, dir, shorten+found[2], "PROGRAM="+program, "GOBIN="+t.TempDir())
				}
			}
		})
	}
}

// The module is installed as a user would get it, from a git URL and from a proxy's zip.
func TestInstall(t *testing.T) {
	path := strings.TrimSuffix(module, "/")
	source, proxy := copyOfSource(t), t.TempDir()
	versions := filepath.Join(proxy, path, "@v")
	require.NoError(t, os.MkdirAll(versions, 0o700))
	zip, err := os.Create(filepath.Join(versions, "v0.0.1.zip"))
	require.NoError(t, err)
	require.NoError(t, modzip.CreateFromDir(zip, modules.Version{Path: path, Version: "v0.0.1"}, source))
	require.NoError(t, zip.Close())
	shell(t, source, `cp go.mod "$V/v0.0.1.mod"; echo v0.0.1 > "$V/list"; echo '{"Version": "v0.0.1"}' > "$V/v0.0.1.info"
		git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm all; git tag v0.0.2`, "V="+versions)

	// The new module cache is fed from the usual one, so only what that lacks is downloaded.
	const install = `
		usual=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
		export GOMODCACHE=$CACHE GOFLAGS="-modcacherw -trimpath" GOBIN=$PWD/bin GOSUMDB=off GOPROXY=$FIRST$usual
		go install "$MODULE/cmd/quorumlab@$VERSION"
		mkdir empty; cd empty
		../bin/quorumlab --version | grep "quorumlab $VERSION"
		../bin/quorumlab compare --set trials=2
		test -s results/*/report.html`
	common := []string{"MODULE=" + path, "CACHE=" + t.TempDir()}
	shell(t, t.TempDir(), install, append(common, "VERSION=v0.0.1", "FIRST=file://"+proxy+",")...)
	shell(t, t.TempDir(), install, append(common, "VERSION=v0.0.2", "FIRST=", "GONOPROXY="+path,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+source+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+path, "GIT_ALLOW_PROTOCOL=file")...)
}

// The caps are far above what a refusal needs. A run that got past one would be killed by them.
func TestRefusalsFitUnderACapOnMemoryAndTime(t *testing.T) {
	dir := t.TempDir()
	shell(t, ".", `go build -o "$TO/quorumlab" .`, "TO="+dir)
	bomb, sweep := "question: &a0 [x, x]\n", "sweep:\n"
	for i, key := range strings.Fields("nodes seed batch.size batch.window batch.queue workload.keys workload.pool workload.rate snapshot.every snapshot.keep trials leader") {
		bomb += fmt.Sprintf("k%d: &a%d [%s]\n", i, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
		sweep += "  " + key + ": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n"
	}
	for want, yaml := range map[string]string{
		"from 1 to 63":              "nodes: 1000000000",
		"more than 100,000 points":  sweep,
		"use fewer aliases":         bomb,
		"time does not advance":     "{hardware: ideal, workload.clients: 64}",
		"more than 10,000 keys":     strings.Repeat("k: 1\n", 100_000),
		"the limit here is 300 MiB": "workload: {value: 64KiB, clients: 1024}",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(yaml), 0o600))
		shell(t, dir, `ulimit -d 1000000 -t 60
			status=0; ./quorumlab run s.yaml 2> message || status=$?
			cat message; test $status = 2; grep -q "$WANT" message`, "WANT="+want, "GOMEMLIMIT=300MiB", "GOMAXPROCS=2")
	}
}
