package raftadapter

import (
	"fmt"
	"math"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/quorumlab/quorumlab/replog"
)

// storage is the library's view of the disk. A record is a message with any of a snapshot, a hard
// state and entries. Being one record, they survive a crash together or not at all.
type storage struct {
	*raft.MemoryStorage
	hard *pb.HardState
	// snapshot stays outside the MemoryStorage, which would copy it at every use.
	snapshot *pb.Snapshot
	// conf is the membership as of the last applied entry, and was last changed at confIndex.
	conf      *pb.ConfState
	confIndex uint64
	// wanted is set when the library asked for a snapshot and got none.
	wanted bool
}

func recoverStorage(founders replog.Set, records [][]byte) (*storage, error) {
	s := &storage{MemoryStorage: raft.NewMemoryStorage(), hard: &pb.HardState{}, conf: &pb.ConfState{AutoLeave: new(false)}}
	for id := range founders.All() {
		s.conf.Voters = append(s.conf.Voters, uint64(id))
	}
	for i, data := range records {
		record := &pb.Message{}
		err := proto.Unmarshal(data, record)
		if err == nil {
			err = checkEntries(record.Entries)
		}
		if err == nil {
			err = s.save(record)
		}
		if err != nil {
			return nil, fmt.Errorf("record %d: %w: %w", i+1, replog.ErrMalformed, err)
		}
	}
	return s, nil
}

func (s *storage) save(record *pb.Message) error {
	if record.Snapshot != nil {
		s.MemoryStorage, s.snapshot = raft.NewMemoryStorage(), record.Snapshot
		s.conf = pb.EnsureConfState(s.snapshot.GetMetadata().GetConfState())
		if err := s.ApplySnapshot(&pb.Snapshot{Metadata: s.snapshot.GetMetadata()}); err != nil {
			return err
		}
	}
	if record.Term != nil {
		s.hard.Term, s.hard.Vote, s.hard.Commit = record.Term, record.Vote, record.Commit
	}
	if len(record.Entries) == 0 {
		return nil
	}
	if first := record.Entries[0].GetIndex(); first > s.last()+1 {
		return fmt.Errorf("entry %d does not follow the log, which ends at %d", first, s.last())
	}
	return s.Append(record.Entries)
}

func (s *storage) last() uint64 { return must(s.LastIndex()) }

// checkpoint writes one record with all that is stored.
func (s *storage) checkpoint(out *replog.Outbox, sync bool) {
	record := &pb.Message{Snapshot: &pb.Snapshot{Metadata: s.snapshot.GetMetadata()}, Term: s.hard.Term, Vote: s.hard.Vote, Commit: s.hard.Commit}
	if index := s.snapshot.GetMetadata().GetIndex(); index < s.last() {
		record.Entries = must(s.Entries(index+1, s.last()+1, math.MaxUint64))
	}
	// Protobuf merges a message field that comes twice. So the state can come last, without a copy.
	state := s.snapshot.GetData()
	inner := fieldHeader(nil, s.snapshot, "data", len(state))
	data := fieldHeader(must(proto.Marshal(record)), record, "snapshot", len(inner)+len(state))
	out.Checkpoint(append(data, inner...), state, sync)
}

// fieldHeader appends what comes before the bytes of a field of m.
func fieldHeader(to []byte, m proto.Message, name protoreflect.Name, size int) []byte {
	number := m.ProtoReflect().Descriptor().Fields().ByName(name).Number()
	return protowire.AppendVarint(protowire.AppendTag(to, number, protowire.BytesType), uint64(size))
}

// InitialState implements raft.Storage.
func (s *storage) InitialState() (*pb.HardState, *pb.ConfState, error) { return s.hard, s.conf, nil }

// Snapshot implements raft.Storage. A new member would ignore a snapshot from before it joined.
func (s *storage) Snapshot() (*pb.Snapshot, error) {
	if s.snapshot.GetMetadata().GetIndex() < s.confIndex {
		s.wanted = true
		return nil, raft.ErrSnapshotTemporarilyUnavailable
	}
	return s.snapshot, nil
}

// must is for calls whose arguments the adapter's invariants put in range.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
