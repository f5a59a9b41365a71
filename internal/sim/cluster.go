package sim

import (
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/internal/seeds"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// This file makes the world a trial.Cluster.

func (w *world) Start(now time.Duration, id replog.ID, seat int, cfg node.Config) {
	if w.hosts = dense.Extend(w.hosts, int(id)); w.hosts[id-1] == nil {
		w.hosts[id-1] = &host{
			w: w, id: id, seat: seat, port: netem.NewPort(&w.hardware, seat, w.spec.Seed),
			pace: w.spec.Pace(id),
			disk: disk{random: seeds.Stream(w.spec.Seed, "disk", id), keeps: w.spec.Restarts()},
		}
	}
	h := w.hosts[id-1]
	h.discard(now - 1)
	h.clock, h.wake = max(h.clock, now), now
	cfg.Replica.Now, cfg.Store.Hollow = h.local(), true
	w.acting = id
	var err error
	if h.node, err = node.Open(w.spec.Protocol, cfg, h.disk.contents(), h); err != nil {
		w.director.Monitor.Fail(fmt.Errorf("node %d did not start: %w", id, err))
	}
	h.reschedule()
}

func (w *world) Crash(now time.Duration, id replog.ID) {
	h := w.hosts[id-1]
	if h.node != nil {
		h.past.Add(h.node.Counters, 1)
	}
	h.node, h.paused, h.wake = nil, false, replog.Never
	h.disk.crash(now, h.machine().Disk.Torn, w.random)
	h.port.Reset(now)
	h.reschedule()
	// What is on the wire still arrives. What had not left is lost.
	for _, peer := range w.hosts {
		peer.packets.Each(func(p *packet) {
			if p.from == id && p.departs > now {
				p.from = replog.None
			}
		})
	}
	w.replies.Each(func(r *reply) {
		if r.From == id && r.departs > now {
			r.From = replog.None
		}
	})
}

func (w *world) Pause(_ time.Duration, id replog.ID, paused bool) {
	w.hosts[id-1].paused = paused
	w.hosts[id-1].reschedule()
}

func (w *world) Stall(now time.Duration, id replog.ID, stalled bool) {
	w.hosts[id-1].disk.stall(now, stalled)
	w.hosts[id-1].reschedule()
}

func (w *world) Condition(hardware netem.Hardware, barriers netem.Barriers) {
	w.hardware, w.barriers = hardware, barriers
}

func (w *world) Transfer(now time.Duration, at, to replog.ID) {
	w.order(now, at, func(n *node.Node) { n.Transfer(to) })
}

func (w *world) Replace(now time.Duration, at, old, learner replog.ID) {
	w.order(now, at, func(n *node.Node) { n.Replace(old, learner) })
}

func (w *world) order(now time.Duration, at replog.ID, give func(*node.Node)) {
	if h := w.hosts[at-1]; h.node != nil {
		give(h.node)
		h.expect(now)
	}
}

func (w *world) Writing() (nodes replog.Set) {
	for _, h := range w.hosts {
		if h.disk.syncing {
			nodes = nodes.With(h.id)
		}
	}
	return nodes
}

func (w *world) Usage(now time.Duration) []trial.Usage {
	usage := make([]trial.Usage, len(w.hosts))
	for i, h := range w.hosts {
		usage[i] = trial.Usage{
			Counters: h.past, CPU: h.cpuBusy - max(0, h.clock-now), Link: h.port.Busy - h.port.Backlog(now),
			Disk: h.disk.busy, DiskTransfer: h.disk.transfer,
		}
		if h.node != nil {
			usage[i].Counters.Add(h.node.Counters, 1)
		}
		if h.disk.syncing {
			usage[i].Disk += max(0, now-h.disk.startedAt)
		}
	}
	return usage
}
