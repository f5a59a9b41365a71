package sim

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// disk runs one sync at a time, which covers all that was written before it began.
type disk struct {
	random *rand.Rand
	// keeps is false where no node ever restarts, and so nothing reads a disk.
	keeps bool
	// records[:durable] survive a crash, and records[:covered] will once the sync is done.
	records          []record
	durable, covered int
	// checkpoints counts those that have yet to supersede anything.
	checkpoints   int
	unsyncedBytes int

	syncing, stalled  bool
	startedAt, doneAt time.Duration
	busy, transfer    time.Duration
}

type record struct {
	data, state []byte
	checkpoint  bool
	// readyAt is when a background checkpoint is complete. It delays no sync.
	readyAt time.Duration
}

func (d *disk) write(now time.Duration, w replog.Write, prices *netem.Disk) {
	r := record{data: w.Data, state: w.State, checkpoint: w.Checkpoint}
	if size := len(w.Data) + len(w.State); w.Checkpoint && !w.Sync {
		r.readyAt = now + prices.Rate.Time(size) + prices.Sync.Typical()
	} else {
		d.unsyncedBytes += size
	}
	if !d.keeps {
		return
	}
	if w.Checkpoint {
		d.checkpoints++
	} else {
		r.data = bytes.Clone(w.Data)
	}
	d.records = append(d.records, r)
}

func (d *disk) sync(now time.Duration, prices *netem.Disk) {
	transfer := prices.Rate.Time(d.unsyncedBytes)
	d.transfer += transfer
	d.syncing, d.covered, d.unsyncedBytes = true, len(d.records), 0
	d.startedAt, d.doneAt = now, now+prices.SyncTime(d.random)+transfer
}

func (d *disk) next() time.Duration {
	if !d.syncing || d.stalled {
		return replog.Never
	}
	return d.doneAt
}

func (d *disk) stall(now time.Duration, stalled bool) {
	if d.stalled && !stalled {
		d.doneAt = max(d.doneAt, now)
	}
	d.stalled = stalled
}

func (d *disk) complete() {
	d.syncing, d.durable = false, d.covered
	d.busy += d.doneAt - d.startedAt
	d.supersede(d.doneAt)
}

// supersede drops the records before each checkpoint that is durable by now.
func (d *disk) supersede(now time.Duration) {
	for i := d.durable - 1; d.checkpoints > 0 && i >= 0; i-- {
		if r := &d.records[i]; r.checkpoint && r.readyAt <= now {
			for _, dropped := range d.records[:i+1] {
				if dropped.checkpoint {
					d.checkpoints--
				}
			}
			r.checkpoint = false // it is the first record now, and needs no more attention
			d.records, d.durable = slices.Delete(d.records, 0, i), d.durable-i
			return
		}
	}
}

// crash loses the unsynced writes, or, when torn, all after a random one of them.
func (d *disk) crash(now time.Duration, torn float64, random *rand.Rand) {
	if d.next() <= now {
		d.complete()
	}
	if tear, cut := random.Float64(), random.Float64(); tear < torn {
		d.durable += int(cut * float64(len(d.records)-d.durable+1))
	}
	d.records = d.records[:d.durable]
	d.supersede(now)
	d.records = slices.DeleteFunc(d.records, func(r record) bool { return r.checkpoint })
	d.durable, d.checkpoints, d.unsyncedBytes, d.syncing, d.stalled = len(d.records), 0, 0, false, false
}

func (d *disk) contents() [][]byte {
	contents := make([][]byte, len(d.records))
	for i, r := range d.records {
		if contents[i] = r.data; r.state != nil {
			contents[i] = slices.Concat(r.data, r.state)
		}
	}
	return contents
}
