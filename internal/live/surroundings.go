package live

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/node"
	"github.com/quorumlab/quorumlab/replog"
)

// This file makes the replica a node.World.

func (r *replica) Send(m replog.Message) {
	if int(m.To) > len(r.Seats) || r.Seats[m.To-1] == 0 || r.Barriers.Blocks(r.ID, m.To, m.Kind) {
		return
	}
	to := r.peers[m.To-1]
	if m.Kind == replog.Snapshot {
		to = r.bulk[m.To-1]
	}
	if to == nil || to.congested() {
		return
	}
	transit := r.port.Send(r.turnAt, r.Seats[m.To-1], m.Kind, len(m.Data))
	for _, at := range transit.Arrivals[:transit.Copies] {
		to.send(messageFrame, byte(m.Kind), r.stamp(r.turnAt, at), m.Data)
	}
}

func (r *replica) Reply(reply kv.Reply, value []byte) {
	departs := r.port.SendReply(r.turnAt, kv.ReplySize+len(value))
	delay, arrives := r.clients.ToClient(int(r.regions[reply.Client]), r.Seats[r.ID-1])
	if arrives {
		// Rounding up to the emulator's own precision lets the replies of a turn share a frame.
		const grain = 4 * time.Microsecond
		wait := (departs + delay - r.turnAt + grain - 1) / grain * grain
		r.run.extend(repliesFrame, 0, r.stamp(r.turnAt, r.turnAt+wait))
		r.run.filling = appendReply(r.run.filling, reply, value)
	}
}

func (r *replica) Write(w replog.Write) { r.log.Append(w) }

func (r *replica) Sync() {
	r.withheld, r.syncBegan = r.log.Take(), r.turnAt
	r.offerBatch()
}

func (r *replica) offerBatch() {
	if r.withheld != nil && !r.stalled {
		r.syncs <- r.withheld
		r.withheld = nil
	}
}

// commit runs the syncs, one at a time.
func (r *replica) commit() {
	for batch := range r.syncs {
		err := r.log.Commit(batch, func() {
			r.turn(func(now time.Duration) {
				defer r.haltOnPanic()
				if r.diskBusy += now - r.syncBegan; r.node != nil {
					r.node.Synced(r.local(now))
				}
			})
		})
		if err != nil {
			r.turn(func(time.Duration) { r.halt(report{Failure: err.Error()}) })
			return
		}
	}
}

func (r *replica) Applying(int) {}

func (r *replica) Applied(index, digest uint64) {
	r.digests = le.AppendUint64(le.AppendUint64(r.digests, index), digest)
}

func (r *replica) Observe(e node.Event) { r.report(report{Event: &e}) }
