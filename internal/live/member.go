package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/replog"
)

// member is the run's view of one node.
type member struct {
	id       replog.ID
	launcher launcher
	// commands run in order, away from the loop: starting a process would hold up the clients.
	commands chan command
	idle     chan struct{}
	// life is nil while the node is down.
	life *life
	// hasLog says that a process has created the log, so that a restart must find it.
	hasLog bool
	// past is the usage of earlier lives, and present that of this one.
	past, present trial.Usage
	late          time.Duration
}

// life is one process of a node.
type life struct {
	outlet
	// ready is closed, and the outlet attached, once the process has opened its log.
	ready chan struct{}
	// opened says that it has been told to open, which must be its first order.
	opened bool
	cancel context.CancelFunc
}

// maxPending is how far a launcher may fall behind before faults hold up the loop.
const maxPending = 1024

func (r *run) enrol(l launcher) {
	m := &member{id: replog.ID(len(r.members) + 1), launcher: l, commands: make(chan command, maxPending), idle: make(chan struct{})}
	r.members = append(r.members, m)
	go func() {
		defer close(m.idle)
		for c := range m.commands {
			if r.ctx.Err() != nil {
				continue
			}
			if err := l.do(c); err != nil {
				r.fail(fmt.Errorf("node %d: %w", m.id, err))
			}
			if c.done != nil {
				c.done()
			}
		}
	}()
}

func (m *member) dismiss() error {
	close(m.commands)
	<-m.idle
	return m.launcher.close()
}

// launch starts a process, and connects to it once no earlier one can answer.
func (r *run) launch(m *member) {
	ctx, cancel := context.WithCancel(r.ctx)
	l := &life{ready: make(chan struct{}), cancel: cancel}
	m.life = l
	b := &boot{ID: m.id, Addresses: r.addresses, Fresh: !m.hasLog}
	if r.zero.IsZero() {
		b.Founders = r.spec.Nodes
	}
	m.commands <- command{Start: b, done: func() {
		go func() {
			if err := r.attend(ctx, m, l); ctx.Err() == nil {
				r.fail(fmt.Errorf("node %d stopped: %w", m.id, err))
			}
		}()
	}}
}

// attend serves the connection to one process.
func (r *run) attend(ctx context.Context, m *member, l *life) error {
	conn, err := dial(ctx, r.addresses[m.id-1], r.key, caller{role: clientRole})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(r.ctx, func() { _ = conn.Close() })()
	var first report
	if err := readControl(conn, &first); err != nil {
		return err
	}
	if !first.Ready {
		return errors.New(first.Failure)
	}
	r.mu.Lock()
	if m.life == l {
		m.hasLog = true
		l.attach(conn)
		l.flush()
	}
	r.mu.Unlock()
	close(l.ready)
	return fmt.Errorf("its process ended (%w)", r.read(conn, m.id, maxClientFrame))
}

// hear takes a report.
func (r *run) hear(now time.Duration, m *member, body []byte) error {
	var what report
	if err := json.Unmarshal(body, &what); err != nil {
		return err
	}
	switch {
	case what.Failure != "":
		r.fail(fmt.Errorf("node %d stopped: %s", m.id, what.Failure))
	case what.Violation != "":
		r.director.Monitor.Fail(fmt.Errorf("node %d stopped: %s", m.id, what.Violation))
	case m.life == nil || m.life.conn == nil: // from a process that has been killed since
	case what.Event != nil && !r.ended:
		r.director.Monitor.Observe(now, m.id, *what.Event)
	case what.Usage != nil:
		m.present, m.late = *what.Usage, what.Late
	}
	return nil
}
