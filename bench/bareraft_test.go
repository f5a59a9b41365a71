package bench_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

// bareRaft does the work of core straight on RawNode, with the adapter's raft.Config. It shows
// what the adapter adds.
type bareRaft struct {
	t        testing.TB
	nodes    [coreNodes]*raft.RawNode
	storage  [coreNodes]*raft.MemoryStorage
	applied  [coreNodes]int
	proposed int
	entry    []byte
	buffer   []byte
}

func newBareRaft(t testing.TB) *bareRaft {
	c := &bareRaft{t: t, entry: make([]byte, 16)}
	for i := range c.nodes {
		c.storage[i] = raft.NewMemoryStorage()
		c.check(c.storage[i].ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{ConfState: &pb.ConfState{Voters: []uint64{1, 2, 3}, AutoLeave: new(false)}}}))
		var err error
		c.nodes[i], err = raft.NewRawNode(raftadapter.Config(raftadapter.Protocol().DefaultConfig(replog.ID(i+1), coreNodes), c.storage[i]))
		require.NoError(t, err)
	}
	c.check(c.nodes[0].Campaign())
	c.settle()
	return c
}

func (c *bareRaft) check(err error) {
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *bareRaft) commit() {
	c.check(c.nodes[0].Propose(c.entry))
	c.proposed++
	c.settle()
	if c.applied != [coreNodes]int{c.proposed, c.proposed, c.proposed} {
		c.t.Fatalf("%d entries were proposed, and %v applied", c.proposed, c.applied)
	}
}

func (c *bareRaft) settle() {
	for busy := true; busy; {
		busy = false
		for i, node := range c.nodes {
			for ; node.HasReady(); busy = true {
				for _, m := range node.Ready().Messages {
					c.route(i, m)
				}
			}
		}
	}
}

func (c *bareRaft) encode(m *pb.Message) (err error) {
	c.buffer, err = proto.MarshalOptions{}.MarshalAppend(c.buffer[:0], m)
	return err
}

func (c *bareRaft) route(i int, m *pb.Message) {
	switch m.GetTo() {
	case raft.LocalAppendThread:
		if m.Term != nil || len(m.Entries) > 0 {
			c.check(c.encode(&pb.Message{Entries: m.Entries, Term: m.Term, Vote: m.Vote, Commit: m.Commit}))
			c.check(c.storage[i].Append(m.Entries))
		}
	case raft.LocalApplyThread:
		for _, e := range m.Entries {
			c.apply(i, e)
		}
	case uint64(i + 1):
		c.check(c.nodes[i].Step(m))
	default:
		received := &pb.Message{}
		c.check(c.encode(m))
		c.check(proto.Unmarshal(c.buffer, received))
		c.check(c.nodes[m.GetTo()-1].Step(received))
	}
	for _, response := range m.Responses {
		c.route(i, response)
	}
}

func (c *bareRaft) apply(i int, e *pb.Entry) {
	if len(e.Data) > 0 {
		c.applied[i]++
	}
	if e.GetIndex()%compactEvery == 0 {
		snapshot, err := c.storage[i].CreateSnapshot(e.GetIndex(), nil, c.entry)
		c.check(err)
		c.check(c.encode(&pb.Message{Snapshot: snapshot}))
		c.check(c.storage[i].Compact(e.GetIndex() - compactKeep))
	}
}
