// Package cli is the quorumlab command line. A program that calls [Main] with its own protocols
// has every command for them.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/tune"
	"github.com/quorumlab/quorumlab/replog"
)

// The exit statuses.
const (
	// Done is success.
	Done = 0
	// Failed is a safety violation, a regression, or a search in which nothing met the limits.
	Failed = 1
	// BadInput is anything that kept the command from doing its work.
	BadInput = 2
	// Interrupted is Ctrl-C, by the shell's convention.
	Interrupted = 130
)

// Main runs the command in the program's arguments, and exits.
func Main(protocols ...replog.Protocol) {
	debug.SetMemoryLimit(bench.MemoryLimit())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(Run(ctx, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr}, protocols...))
}

// Streams are a command's input, its results, and its progress and warnings.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// session is what every command gets.
type session struct {
	Streams
	ctx       context.Context
	protocols []replog.Protocol
}

// say writes to the stream for progress and warnings. If that is closed, there is nobody to tell.
func (s *session) say(format string, args ...any) { _, _ = fmt.Fprintf(s.Err, format+"\n", args...) }

// print writes a line of results.
func (s *session) print(format string, args ...any) { _, _ = fmt.Fprintf(s.Out, format+"\n", args...) }

// verdict is the error of a command that did its work and found something wrong.
type verdict struct{ error }

func failf(format string, args ...any) error { return verdict{fmt.Errorf(format, args...)} }

type grammar struct {
	Compare   compareCommand   `cmd:"" help:"Compare the protocols on latency, throughput, batching and leader loss."`
	Run       runCommand       `cmd:"" help:"Run one scenario: a file, or a built-in name."`
	List      listCommand      `cmd:"" help:"List the built-in scenarios, or print one to start from."`
	Tune      tuneCommand      `cmd:"" help:"Search a scenario's tune block for the best settings."`
	Report    reportCommand    `cmd:"" help:"Draw saved results or go test -bench output, or compare them with a baseline."`
	Explain   explainCommand   `cmd:"" help:"Draw one trial, or a textbook case, message by message."`
	Verify    verifyCommand    `cmd:"" help:"Try random fault schedules against the checkers."`
	Calibrate calibrateCommand `cmd:"" help:"Measure this machine and write a hardware.yaml for the simulator."`
	Node      nodeCommand      `cmd:"" help:"Be one node of live runs that another machine starts with --hosts."`
	Version   kong.VersionFlag `help:"Print the version."`
}

// Run is Main with its surroundings as arguments. It returns the exit status.
func Run(ctx context.Context, args []string, streams Streams, protocols ...replog.Protocol) int {
	s, versions := &session{streams, ctx, protocols}, bench.Versions()
	answered := false
	parser := kong.Must(&grammar{}, kong.Name("quorumlab"), kong.Writers(s.Out, s.Err), kong.Exit(func(int) { answered = true }),
		kong.Description("A benchmark lab for Paxos and Raft. Start with: quorumlab compare"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": fmt.Sprintf("quorumlab %s (%s, etcd/raft %s)", versions["quorumlab"], versions["go"], cmp.Or(versions["etcd/raft"], "not linked"))})
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:len(args):len(args)], "--help")
	}
	command, err := parser.Parse(args)
	if answered {
		return Done
	}
	if err != nil {
		s.say("quorumlab: %v; see quorumlab --help", err)
		return BadInput
	}
	err = command.Run(s)
	_, found := errors.AsType[verdict](err)
	switch {
	case err == nil:
		return Done
	case ctx.Err() != nil:
		s.say("quorumlab: interrupted")
		return Interrupted
	}
	s.say("quorumlab: %v", err)
	if found || errors.Is(err, tune.ErrViolation) {
		return Failed
	}
	return BadInput
}
