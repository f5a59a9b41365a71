package cli

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/wal"
	"github.com/quorumlab/quorumlab/reports"
	"github.com/quorumlab/quorumlab/reports/figure"
)

type outFlag struct {
	Out string `placeholder:"DIR" help:"Where to write. The default is a new folder under results/. Earlier results are never overwritten."`
}

type setFlag struct {
	Set []string `placeholder:"KEY=VALUE" sep:"none" help:"Change a key of the scenario. Repeatable; faults.0.for=1s reaches into a list. See 'quorumlab list keys'."`
}

type drawFlags struct {
	PDF   bool   `help:"Write each plot as PDF too."`
	Width string `enum:"page,column" default:"page" help:"Draw for a page, or for one column of a paper."`
}

func (f drawFlags) options() reports.Options {
	return reports.Options{PDF: f.PDF, Size: figure.Size(f.Width)}
}

type secretFlag struct {
	SecretFile string `placeholder:"FILE" help:"A file with the nodes' shared secret. The default is the variable QUORUMLAB_SECRET."`
}

func (f secretFlag) secret() (string, error) {
	if f.SecretFile == "" {
		return strings.TrimSpace(os.Getenv("QUORUMLAB_SECRET")), nil
	}
	data, err := os.ReadFile(f.SecretFile)
	return strings.TrimSpace(string(data)), err
}

// placeFlags say where live nodes are.
type placeFlags struct {
	Data  string   `placeholder:"DIR" help:"The disk for the logs of a live run. The default is the output folder."`
	Hosts []string `placeholder:"HOST:PORT" help:"Run live on these 'quorumlab node' processes, one for each node."`
	secretFlag
}

// place fills in live, once the output folder is known.
func (f placeFlags) place(s *session, live *bench.LiveOptions, out string) error {
	if live == nil || len(f.Hosts) > 0 {
		return nil
	}
	live.Data = cmp.Or(f.Data, out)
	return s.prepareData(live.Data)
}

func (f placeFlags) liveOptions() (*bench.LiveOptions, error) {
	if len(f.Hosts) > 0 && f.Data != "" {
		return nil, errors.New("--data has no effect with --hosts; give it to each quorumlab node")
	}
	secret, err := f.secret()
	return &bench.LiveOptions{Hosts: f.Hosts, Secret: secret}, err
}

func (s *session) prepareData(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if wal.InMemory(dir) {
		s.say("warning: %s is a tmpfs, where a sync does nothing; choose a real disk with --data", dir)
	}
	return err
}

type worldFlags struct {
	Live bool `help:"Run on real processes, sockets and disks instead of the simulator."`
	placeFlags
}

func (f worldFlags) options() (options bench.Options, err error) {
	if f.Live || len(f.Hosts) > 0 {
		options.Live, err = f.liveOptions()
	} else if f.Data != "" {
		err = errors.New("--data is for live runs; add --live")
	}
	return options, err
}

func parseShard(text string) (*results.Shard, error) {
	if text == "" {
		return nil, nil
	}
	k, n, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(k) // zero is refused below
	count, _ := strconv.Atoi(n)
	if index < 1 || index > count || count > bench.MaxTrials {
		return nil, errors.New("--shard " + text + " is not valid; write K/N with K from 1 to N, such as 1/4")
	}
	return &results.Shard{Index: index, Count: count}, nil
}
