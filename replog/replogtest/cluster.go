package replogtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// cluster is replicas whose every message, sync and timer waits for the script.
type cluster struct {
	protocol replog.Protocol
	tweaks   []func(*replog.Config)
	founders int
	now      time.Duration
	nodes    [replog.MaxID + 1]*member
	// flying are sent and undelivered. delayed are set aside.
	flying, delayed []packet
	// log has what was first applied at each index, to compare the others with.
	log      map[uint64]string
	recorder *trace.Recorder
	err      error
}

type packet struct {
	from replog.ID
	replog.Message
}

type member struct {
	id replog.ID
	// replica is nil while the node is down.
	replica  replog.Replica
	status   replog.Status
	deadline time.Duration
	lives    uint64

	// disk[:durable] survives a crash. While held, no sync happens by itself.
	disk    []replog.Write
	durable int
	held    bool

	// applied has the entries that are not empty, through index.
	applied []string
	index   uint64
	grants  []replog.Grant
}

func (c *cluster) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *cluster) local(m *member, format string, args ...any) {
	c.recorder.Add(trace.Event{Sort: trace.Local, Node: m.id, Text: fmt.Sprintf(format, args...)})
}

func (c *cluster) start(id replog.ID) {
	if c.nodes[id] == nil {
		c.nodes[id] = &member{id: id}
	}
	m := c.nodes[id]
	cfg := c.protocol.DefaultConfig(id, c.founders)
	cfg.Now, cfg.Seed = c.now, cfg.Seed+m.lives<<8
	for _, tweak := range c.tweaks {
		tweak(&cfg)
	}
	var records [][]byte
	for i, w := range m.disk {
		if w.Checkpoint {
			records = nil
		}
		records, m.disk[i].Sync = append(records, bytes.Clone(w.Data)), false
	}
	replica, err := c.protocol.Open(cfg, records)
	if err != nil {
		c.failf("node %d did not open: %w", id, err)
		return
	}
	for _, record := range records {
		clear(record) // a replica copies what it keeps
	}
	m.replica, m.applied, m.index, m.grants, m.lives = replica, nil, 0, nil, m.lives+1
	m.status = replog.Status{Role: replica.Status().Role}
	c.drain(m)
}

func (c *cluster) crash(m *member) {
	m.replica, m.disk, m.held = nil, m.disk[:m.durable], false
	c.recorder.Add(trace.Event{Sort: trace.Role, Node: m.id, Text: "crashed"})
}

// drain collects a node's effects, and syncs unless its disk is held.
func (c *cluster) drain(m *member) {
	out := m.replica.Drain(c.now)
	m.deadline, m.grants = out.Deadline, append(m.grants, out.Grants...)
	for _, msg := range out.Messages {
		msg.Data = bytes.Clone(msg.Data)
		c.flying = append(c.flying, packet{m.id, msg})
	}
	for _, w := range out.Writes {
		w.Data, w.State = slices.Concat(w.Data, w.State), nil
		m.disk = append(m.disk, w)
	}
	c.apply(m, out)
	wantsSnapshot, status := out.WantSnapshot, m.replica.Status()
	if status.Role != m.status.Role {
		c.recorder.Status(0, m.id, replog.Status{Role: status.Role})
	}
	if m.status = status; wantsSnapshot {
		c.compact(m)
	}
	if !m.held {
		c.sync(m)
	}
}

func (c *cluster) apply(m *member, out *replog.Output) {
	if s := out.Snapshot; s != nil {
		m.applied, m.index = strings.Fields(string(s.Data)), s.Index
		c.local(m, "restored snapshot %d", s.Index)
	}
	for _, e := range out.Committed {
		entry := string(e.Data)
		if first, known := c.log[e.Index]; known && first != entry {
			c.failf("node %d applied %q at index %d, where another applied %q", m.id, entry, e.Index, first)
		}
		if e.Index != m.index+1 {
			c.failf("node %d applied index %d after %d", m.id, e.Index, m.index)
		}
		if c.log[e.Index], m.index = entry, e.Index; entry != "" {
			m.applied = append(m.applied, entry)
		}
		c.local(m, "applied %d: %s", e.Index, cmp.Or(entry, "no-op"))
	}
}

func (c *cluster) sync(m *member) {
	if !slices.ContainsFunc(m.disk[m.durable:], func(w replog.Write) bool { return w.Sync }) {
		return
	}
	m.durable = len(m.disk)
	c.local(m, "synced")
	m.replica.Synced(c.now, m.disk[m.durable-1].Seq)
	c.drain(m)
}

func (c *cluster) compact(m *member) {
	m.replica.Compact(m.index, m.index, []byte(strings.Join(m.applied, " ")))
	c.drain(m)
}

func (c *cluster) propose(m *member, entry string) error {
	data := []byte(entry)
	err := m.replica.Propose(c.now, data)
	if clear(data); err == nil {
		c.local(m, "proposes %s", entry)
	}
	c.drain(m)
	return err
}

// wake lets the time pass until a node's deadline, and wakes that node alone.
func (c *cluster) wake(m *member) {
	c.now = max(c.now, m.deadline)
	m.replica.Wake(c.now)
	c.drain(m)
}

// take removes the flying messages that match.
func (c *cluster) take(match func(packet) bool) (taken []packet) {
	c.flying = slices.DeleteFunc(c.flying, func(p packet) bool {
		if match(p) {
			taken = append(taken, p)
		}
		return match(p)
	})
	return taken
}

func (c *cluster) deliver(p packet, arrives bool) {
	event := c.recorder.Sent(0, p.from, p.Message)
	if m := c.nodes[p.To]; arrives && m != nil && m.replica != nil {
		c.recorder.Arrived(0, event)
		data := bytes.Clone(p.Data)
		if err := m.replica.Step(c.now, p.from, data); err != nil {
			c.failf("node %d refused a message of node %d: %w", p.To, p.from, err)
			return
		}
		clear(data)
		c.drain(m)
	}
}

// maxSteps is far more than any script needs, so that one that never settles fails.
const maxSteps = 100_000

// settle delivers the messages within a group until there are none, and loses all others.
func (c *cluster) settle(group replog.Set) {
	for steps := 0; len(c.flying) > 0 && c.err == nil; steps++ {
		if steps == maxSteps {
			c.err = errors.New("the replicas never stop sending")
		}
		p := c.flying[0]
		c.flying = c.flying[1:]
		c.deliver(p, group.Has(p.from) && group.Has(p.To))
	}
}

// run is settle with time passing. Nodes outside the group stand still.
func (c *cluster) run(length time.Duration, group replog.Set) {
	end := c.now + length
	for steps := 0; c.err == nil; steps++ {
		if c.settle(group); steps == maxSteps {
			c.err = errors.New("the replicas' deadlines do not advance")
		}
		var first *member
		for _, m := range c.up(group) {
			if m.deadline <= end && (first == nil || m.deadline < first.deadline) {
				first = m
			}
		}
		if first == nil {
			break
		}
		c.wake(first)
	}
	c.now = end
}

func (c *cluster) up(group replog.Set) (members []*member) {
	for id := range group.All() {
		if m := c.nodes[id]; m != nil && m.replica != nil {
			members = append(members, m)
		}
	}
	return members
}
