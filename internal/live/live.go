// Package live runs a trial on real processes, sockets and disks.
//
// The run's own process holds the clients, the director and the monitor. Each replica is a
// process of the same program, which a launcher starts, pauses and kills. The network model shapes
// the real links. The prices of disk and CPU do not apply, as the real ones are paid.
package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
)

// Options say where the nodes are.
type Options struct {
	// Data is the folder for the logs of local nodes. Empty is the system's temporary one.
	Data string
	// Hosts, if any, are the addresses of agents, one for each node. Secret is theirs.
	Hosts  []string
	Secret string
}

const dataPrefix = "quorumlab-data-"

var errUnsupported = errors.New("live runs need Linux, macOS or another Unix; simulation works here")

// Check refuses a trial that cannot run with these options.
func (o Options) Check(spec *trial.Spec) error {
	_, nodes, err := spec.Schedule()
	switch {
	case !supported:
		return errUnsupported
	case err == nil && len(o.Hosts) > 0 && len(o.Hosts) < nodes:
		return fmt.Errorf("--hosts has %d addresses, but the scenario needs %d, one for each node and each replacement", len(o.Hosts), nodes)
	}
	return err
}

// startPatience is how long the nodes may take to get ready.
const startPatience = 30 * time.Second

// Run runs one trial, and leaves no process or file behind.
func Run(ctx context.Context, spec *trial.Spec, options Options) (outcome trial.Outcome, err error) {
	if err := options.Check(spec); err != nil {
		return outcome, err
	}
	r := &run{spec: spec, done: make(chan struct{})}
	r.actor, r.links = r, netem.NewClientLinks(&r.Hardware, spec.Seed)
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	if r.director, err = trial.NewDirector(spec, r, r); err != nil {
		return outcome, err
	}
	if r.alarm, err = newAlarm(); err != nil {
		return outcome, err
	}
	tidy, err := r.provide(options)
	defer func() {
		r.stop()
		r.fail(nil)
		for _, m := range r.members {
			err = errors.Join(err, m.dismiss())
		}
		err = errors.Join(err, tidy())
	}()
	if err != nil {
		return outcome, err
	}
	if err := r.assemble(len(options.Hosts) == 0); err != nil {
		return outcome, err
	}
	select {
	case <-r.done:
		// The last digests are still on their way.
		time.Sleep(2 * reportEvery)
	case <-r.ctx.Done():
		return outcome, context.Cause(r.ctx)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outcome(), nil
}

// provide gives every node that the trial will have a launcher and an address.
func (r *run) provide(options Options) (tidy func() error, err error) {
	_, nodes, _ := r.spec.Schedule() // Check has seen its error
	r.Seats = make([]int, nodes)
	for i := range r.spec.Nodes {
		r.Seats[i] = i + 1
	}
	name := rand.Text()
	if len(options.Hosts) > 0 {
		r.key, r.addresses = mac([]byte(options.Secret), []byte(name)), options.Hosts[:nodes]
		for _, address := range r.addresses {
			l, err := reachAgent(r.ctx, address, options.Secret, name)
			if err != nil {
				return func() error { return nil }, err
			}
			r.enrol(l)
		}
		return func() error { return nil }, nil
	}
	r.key = []byte(name)
	dir, err := os.MkdirTemp(options.Data, dataPrefix)
	var ports []*os.File
	tidy = func() error {
		err := os.RemoveAll(dir)
		for _, port := range ports {
			err = errors.Join(err, port.Close())
		}
		return err
	}
	for id := 1; id <= nodes && err == nil; id++ {
		port, address, err := listen("127.0.0.1:0")
		if err != nil {
			return tidy, err
		}
		ports, r.addresses = append(ports, port), append(r.addresses, address.String())
		r.enrol(&localLauncher{port: port, dir: filepath.Join(dir, fmt.Sprint("node", id)), key: r.key})
	}
	return tidy, err
}

// assemble gets the founders running and connected, and only then starts the clock.
func (r *run) assemble(oneMachine bool) error {
	founders := r.members[:r.spec.Nodes]
	r.mu.Lock()
	for _, m := range founders {
		r.launch(m)
	}
	r.mu.Unlock()
	timeout := time.After(startPatience)
	for _, m := range founders {
		select {
		case <-m.life.ready:
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		case <-timeout:
			return fmt.Errorf("node %d was not ready after %v; can the nodes reach each other at %v?", m.id, startPatience, r.addresses)
		}
	}
	r.mu.Lock()
	r.begin(clock{zero: time.Now(), shared: oneMachine})
	r.director.Begin()
	r.mu.Unlock()
	r.turn(func(time.Duration) {})
	return nil
}
