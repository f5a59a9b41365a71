package raftadapter_test

import (
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

// The adapter replaces the library's election timer with the lab's. With the same timeouts, it
// must send exactly what a stock node sends that is ticked as etcd ticks it.
func TestTheAdapterSendsWhatStockRaftSends(t *testing.T) {
	original := cryptorand.Reader
	defer func() { cryptorand.Reader = original }()
	cryptorand.Reader = zeros{} // stock then always draws the shortest timeout, as a spread of zero does

	elections := 0
	for seed := range uint64(150) {
		stock := transcript(t, seed, newStock)
		require.Equal(t, stock, transcript(t, seed, newAdapted), "seed %d", seed)
		elections += len(slices.DeleteFunc(stock, func(line string) bool { return !strings.Contains(line, "Vote t") }))
	}
	require.Greater(t, elections, 3000, "the runs must be full of elections")
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// driven is a node with instant syncs. Each call returns what it sent.
type driven interface {
	tick() []replog.Message
	step(from replog.ID, data []byte) []replog.Message
}

const tick = 10 * time.Millisecond

func transcript(t *testing.T, seed uint64, open func(*testing.T, replog.Config) driven) (lines []string) {
	type flight struct {
		from replog.ID
		replog.Message
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var nodes []driven
	for id := range replog.FirstN(3).All() {
		cfg := raftadapter.Protocol().DefaultConfig(id, 3)
		e := &cfg.Election
		e.Heartbeat, e.Timeout, e.Spread, e.PreVote, e.CheckQuorum = tick, tick*time.Duration(3+random.IntN(6)), 0, seed&1 == 0, seed&2 == 0
		nodes = append(nodes, open(t, cfg))
	}
	var flying []flight
	send := func(round int, from replog.ID, messages []replog.Message) {
		// The order within one call depends on when storage answers, which is not under test.
		slices.SortFunc(messages, func(a, b replog.Message) int { return slices.Compare(a.Data, b.Data) })
		for _, m := range messages {
			lines = append(lines, fmt.Sprint(round, ": ", from, " to ", m.To, " ", raftadapter.Protocol().Describe(m.Data)))
			flying = append(flying, flight{from, m})
		}
	}
	isolated := replog.None
	for round := range 200 {
		if round%20 == 0 {
			isolated = replog.ID(random.IntN(4))
		}
		arriving := flying
		flying = nil
		for i, node := range nodes {
			send(round, replog.ID(i+1), node.tick())
		}
		for _, f := range arriving {
			if random.IntN(5) > 0 && f.from != isolated && f.To != isolated {
				send(round, f.To, nodes[f.To-1].step(f.from, f.Data))
			}
		}
	}
	return lines
}

type adapted struct {
	t *testing.T
	replog.Replica
	now time.Duration
}

func newAdapted(t *testing.T, cfg replog.Config) driven {
	replica, err := raftadapter.Protocol().Open(cfg, nil)
	require.NoError(t, err)
	return &adapted{t: t, Replica: replica}
}

func (a *adapted) tick() []replog.Message {
	a.now += tick
	a.Wake(a.now)
	return a.drain()
}

func (a *adapted) step(from replog.ID, data []byte) []replog.Message {
	require.NoError(a.t, a.Step(a.now, from, data))
	return a.drain()
}

func (a *adapted) drain() (sent []replog.Message) {
	out := a.Drain(a.now)
	for _, m := range out.Messages {
		sent = append(sent, replog.Message{To: m.To, Data: slices.Clone(m.Data)})
	}
	if len(out.Writes) == 0 {
		return sent
	}
	a.Synced(a.now, out.Writes[len(out.Writes)-1].Seq)
	return append(sent, a.drain()...)
}

// stock uses the library's plain, synchronous loop.
type stock struct {
	t       *testing.T
	node    *raft.RawNode
	storage *raft.MemoryStorage
}

func newStock(t *testing.T, cfg replog.Config) driven {
	s := &stock{t: t, storage: raft.NewMemoryStorage()}
	require.NoError(t, s.storage.ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{ConfState: &pb.ConfState{Voters: []uint64{1, 2, 3}, AutoLeave: new(false)}}}))
	config := raftadapter.Config(cfg, s.storage)
	config.AsyncStorageWrites = false
	var err error
	s.node, err = raft.NewRawNode(config)
	require.NoError(t, err)
	return s
}

func (s *stock) tick() []replog.Message {
	s.node.Tick()
	return s.drain()
}

func (s *stock) step(_ replog.ID, data []byte) []replog.Message {
	m := &pb.Message{}
	require.NoError(s.t, proto.Unmarshal(data, m))
	require.NoError(s.t, s.node.Step(m))
	return s.drain()
}

func (s *stock) drain() (sent []replog.Message) {
	for s.node.HasReady() {
		ready := s.node.Ready()
		require.NoError(s.t, s.storage.Append(ready.Entries))
		for _, m := range ready.Messages {
			data, err := proto.Marshal(m)
			require.NoError(s.t, err)
			sent = append(sent, replog.Message{To: replog.ID(m.GetTo()), Data: data})
		}
		s.node.Advance(ready)
	}
	return sent
}
