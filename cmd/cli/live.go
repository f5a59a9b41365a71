package cli

import (
	"errors"
	"path/filepath"

	"github.com/quorumlab/quorumlab/bench/calibrate"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/live"
)

type calibrateCommand struct {
	outFlag
	placeFlags
}

func (calibrateCommand) Help() string {
	return `It takes about a minute, and wants the machine to itself. Examples:

  quorumlab calibrate --out machine
  quorumlab run latency --set hardware=machine/hardware.yaml`
}

func (c calibrateCommand) Run(s *session) (err error) {
	options, err := c.liveOptions()
	if err != nil {
		return err
	}
	folder, err := results.Create(c.Out, "calibrate")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := c.place(s, options, folder.Dir); err != nil {
		return err
	}
	s.say("calibrate: live probes, then the simulator's prices are fitted to them")
	add, finish := s.progress(calibrate.Steps, "steps")
	hardware, err := calibrate.Run(s.ctx, s.protocols, *options, func() { add(1) })
	if finish(); err != nil {
		return err
	}
	s.print("%s\nHardware: %s", hardware, filepath.Join(folder.Dir, "hardware.yaml"))
	return folder.WriteText("hardware.yaml", hardware)
}

type nodeCommand struct {
	Listen string `default:"127.0.0.1:7400" placeholder:"HOST:PORT" help:"Where to listen (default 127.0.0.1:7400). Beyond loopback, a shared secret is required."`
	Data   string `default:"quorumlab-data" placeholder:"DIR" help:"The only folder that the node touches (default quorumlab-data)."`
	secretFlag
	// Replica is how a launcher starts the process that holds the log.
	Replica bool `hidden:""`
}

func (nodeCommand) Help() string {
	return `Examples, with the same QUORUMLAB_SECRET everywhere:

  quorumlab node --listen 0.0.0.0:7400 --data /mnt/ssd/quorumlab
  quorumlab run latency --set hardware=ideal --hosts a:7400,b:7400,c:7400`
}

func (c nodeCommand) Run(s *session) error {
	if c.Replica {
		return live.ServeReplica(s.protocols)
	}
	secret, err := c.secret()
	if err != nil {
		return err
	}
	agent, err := live.NewAgent(c.Listen, secret)
	if err == nil {
		err = s.prepareData(c.Data)
	}
	if err != nil {
		return err
	}
	s.print("listening on %v", agent.Address)
	return agent.Serve(s.ctx, c.Data, func(err error) { s.say("warning: a run ended badly: %v", err) })
}
