package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// In this protocol node 1 always leads. It sends an entry only once its own copy is durable, so
// logs never conflict, at the price of a second sync on the path of each request. For brevity it
// keeps its whole log.
var protocol = replog.Protocol{Name: "primary", FixedLeader: true, Open: open}

const primary replog.ID = 1

// A message, or a record, is a tag, two numbers and perhaps an entry.
const (
	entryTag = iota // index, commit; without an entry, the index is the last one sent
	ackTag          // durable entries, and 1 if some are missing
	header   = 17
)

type replica struct {
	cfg replog.Config
	out replog.Outbox
	log [][]byte
	// Each write is one entry, so write seq holds entry recovered+seq.
	recovered, durable, commit, applied uint64
	// These are the primary's, by follower.
	sent, acked [replog.MaxID + 1]uint64
	nextBeat    time.Duration
}

func open(cfg replog.Config, records [][]byte) (replog.Replica, error) {
	r := &replica{cfg: cfg, recovered: uint64(len(records)), durable: uint64(len(records))}
	for _, record := range records {
		if len(record) <= header || record[0] != entryTag {
			return nil, replog.ErrMalformed
		}
		r.log = append(r.log, bytes.Clone(record[header:]))
	}
	return r, nil
}

func (r *replica) encode(tag byte, a, b uint64, entry []byte) []byte {
	room := r.out.Alloc(header + len(entry))[:1]
	room[0] = tag
	return append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(room, a), b), entry...)
}

func (r *replica) store(entry []byte) {
	r.log = append(r.log, bytes.Clone(entry))
	r.out.Write(r.encode(entryTag, uint64(len(r.log)), 0, entry), true)
}

func (r *replica) Propose(_ time.Duration, entry []byte) error {
	if r.cfg.ID != primary {
		return replog.ErrNotLeader
	}
	r.store(entry)
	return nil
}

func (r *replica) Step(_ time.Duration, from replog.ID, msg []byte) error {
	if len(msg) < header || msg[0] > ackTag {
		return fmt.Errorf("%w: %d bytes", replog.ErrMalformed, len(msg))
	}
	a, b, entry := binary.LittleEndian.Uint64(msg[1:]), binary.LittleEndian.Uint64(msg[9:]), msg[header:]
	if msg[0] == ackTag {
		if r.acked[from] = max(r.acked[from], a); b == 1 || r.sent[from] < a {
			r.sent[from] = r.acked[from]
		}
		return nil
	}
	r.commit = max(r.commit, b)
	switch have := uint64(len(r.log)); {
	case len(entry) == 0 && have < a:
		r.out.Send(primary, replog.Ack, r.encode(ackTag, r.durable, 1, nil))
	case len(entry) == 0:
		r.out.Send(primary, replog.Ack, r.encode(ackTag, r.durable, 0, nil))
	case a == have+1:
		r.store(entry)
	}
	return nil
}

func (r *replica) Synced(_ time.Duration, seq uint64) {
	if r.durable = r.recovered + seq; r.cfg.ID != primary {
		r.out.Send(primary, replog.Ack, r.encode(ackTag, r.durable, 0, nil))
	}
}

func (r *replica) Wake(time.Duration)             {} // Drain looks at the time
func (r *replica) Compact(uint64, uint64, []byte) {}

func (r *replica) Drain(now time.Duration) *replog.Output {
	deadline := replog.Never
	if r.cfg.ID == primary {
		r.lead(now)
		deadline = r.nextBeat
	}
	for out := r.out.Pending(); r.applied < min(r.commit, r.durable); r.applied++ {
		out.Committed = append(out.Committed, replog.Entry{Index: r.applied + 1, Data: r.log[r.applied]})
	}
	return r.out.Flip(deadline)
}

func (r *replica) lead(now time.Duration) {
	for r.acked[primary] = r.durable; r.holders(r.commit + 1).IsQuorumOf(r.cfg.Founders); {
		r.commit++
	}
	beat := now >= r.nextBeat
	if beat {
		r.nextBeat = now + r.cfg.Election.Heartbeat
	}
	for id := range r.cfg.Founders.Without(primary).All() {
		for ; r.sent[id] < min(r.durable, r.acked[id]+uint64(r.cfg.Limits.InflightMessages)); r.sent[id]++ {
			r.out.Send(id, replog.Append, r.encode(entryTag, r.sent[id]+1, r.commit, r.log[r.sent[id]]))
		}
		if beat {
			r.out.Send(id, replog.Heartbeat, r.encode(entryTag, r.sent[id], r.commit, nil))
		}
	}
}

func (r *replica) holders(index uint64) (holders replog.Set) {
	for id := range r.cfg.Founders.All() {
		if r.acked[id] >= index {
			holders = holders.With(id)
		}
	}
	return holders
}

func (r *replica) Status() replog.Status {
	status := replog.Status{Leader: primary, Epoch: 1, Commit: r.commit, Voters: r.cfg.Founders}
	if r.cfg.ID == primary {
		status.Role = replog.Leader
	}
	return status
}
