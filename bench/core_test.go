package bench_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

// The log is compacted as the etcd server does by default.
const coreNodes, compactEvery, compactKeep = 3, 10_000, 5_000

// BenchmarkCore times the protocols' own code. One operation proposes a 16-byte entry and ends
// when all three replicas have applied it and no message is left. Messages and disk records are
// encoded, and syncs are instant.
func BenchmarkCore(b *testing.B) {
	run := func(name string, open func(testing.TB) func()) {
		b.Run("protocol="+name+"/nodes=3/size=16", func(b *testing.B) {
			commit := open(b)
			for range 3 * compactEvery { // until the log has reached its steady size
				commit()
			}
			b.ReportAllocs()
			for b.Loop() {
				commit()
			}
		})
	}
	for _, p := range []replog.Protocol{multipaxos.Protocol(), raftadapter.Protocol()} {
		run(p.Name, func(t testing.TB) func() { return newCore(t, p).commit })
	}
	run("bare-raft", func(t testing.TB) func() { return newBareRaft(t).commit })
}

func TestMultiPaxosAllocatesNothingPerEntry(t *testing.T) {
	c := newCore(t, multipaxos.Protocol())
	for range 3*compactEvery + 1 {
		c.commit()
	}
	const entries = compactEvery / 4
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range entries {
			c.commit()
		}
	}))
}

// core is three replicas that hand each other their messages directly.
type core struct {
	t        testing.TB
	replicas [coreNodes]replog.Replica
	// stirred marks the replicas that have had input since their last Drain.
	stirred  [coreNodes]bool
	applied  [coreNodes]int
	proposed int
	entry    []byte
}

func newCore(t testing.TB, p replog.Protocol) *core {
	c := &core{t: t, entry: make([]byte, 16), stirred: [coreNodes]bool{true}}
	for i := range c.replicas {
		cfg := p.DefaultConfig(replog.ID(i+1), coreNodes)
		cfg.CampaignFirst = i == 0
		var err error
		c.replicas[i], err = p.Open(cfg, nil)
		require.NoError(t, err)
	}
	c.replicas[0].Wake(0)
	c.settle()
	return c
}

func (c *core) commit() {
	if err := c.replicas[0].Propose(0, c.entry); err != nil {
		c.t.Fatal(err)
	}
	c.proposed++
	c.stirred[0] = true
	c.settle()
	if c.applied != [coreNodes]int{c.proposed, c.proposed, c.proposed} {
		c.t.Fatalf("%d entries were proposed, and %v applied", c.proposed, c.applied)
	}
}

func (c *core) settle() {
	for c.stirred != [coreNodes]bool{} {
		for i := range c.replicas {
			for c.stirred[i] {
				c.drain(i)
			}
		}
	}
}

func (c *core) drain(i int) {
	r := c.replicas[i]
	out := r.Drain(0)
	c.stirred[i] = false
	for m := range out.Messages {
		m := &out.Messages[m]
		if err := c.replicas[m.To-1].Step(0, replog.ID(i+1), m.Data); err != nil {
			c.t.Fatal(err)
		}
		c.stirred[m.To-1] = true
	}
	var sync, compact uint64
	for w := range out.Writes {
		if out.Writes[w].Sync {
			sync = out.Writes[w].Seq
		}
	}
	for _, e := range out.Committed {
		if len(e.Data) > 0 {
			c.applied[i]++
		}
		if e.Index%compactEvery == 0 {
			compact = e.Index
		}
	}
	if compact != 0 {
		r.Compact(compact, compact-compactKeep, c.entry)
	}
	if sync != 0 {
		r.Synced(0, sync)
		c.stirred[i] = true
	}
}
