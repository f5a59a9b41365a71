package raftadapter

import (
	"fmt"
	"strings"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumlab/quorumlab/replog"
)

func encode(out *replog.Outbox, m *pb.Message) []byte {
	room := out.Alloc(proto.Size(m))
	return must(proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(room[:0], m))
}

// decodeMessage admits only what a peer can send. The library trusts its input.
func decodeMessage(data []byte) (*pb.Message, error) {
	m := &pb.Message{}
	err := proto.Unmarshal(data, m)
	if err == nil {
		err = checkEntries(m.Entries)
	}
	if err == nil && (kindOf(m) == replog.KindCount || m.GetTerm() == 0 ||
		len(m.Entries) > 0 && m.Entries[0].GetIndex() != m.GetIndex()+1) {
		err = fmt.Errorf("no peer sends this %v", m.GetType())
	}
	if err != nil {
		return nil, fmt.Errorf("%w: not a Raft message: %w", replog.ErrMalformed, err)
	}
	return m, nil
}

func checkEntries(entries []*pb.Entry) error {
	for i, e := range entries {
		if e.GetIndex() != entries[0].GetIndex()+uint64(i) {
			return fmt.Errorf("entry %d is out of order", e.GetIndex())
		}
		if e.GetType() != pb.EntryNormal {
			if err := proto.Unmarshal(e.GetData(), &pb.ConfChangeV2{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// kindOf returns KindCount for a message that never crosses the network here.
func kindOf(m *pb.Message) replog.Kind {
	switch m.GetType() {
	case pb.MsgApp:
		if len(m.Entries) == 0 {
			return replog.Commit
		}
		return replog.Append
	case pb.MsgAppResp:
		return replog.Ack
	case pb.MsgHeartbeat, pb.MsgHeartbeatResp:
		return replog.Heartbeat
	case pb.MsgVote, pb.MsgVoteResp, pb.MsgPreVote, pb.MsgPreVoteResp:
		return replog.Vote
	case pb.MsgSnap:
		return replog.Snapshot
	case pb.MsgTimeoutNow:
		return replog.Handover
	default:
		return replog.KindCount
	}
}

func describe(data []byte) string {
	m, err := decodeMessage(data)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s t%d", strings.TrimPrefix(m.GetType().String(), "Msg"), m.GetTerm())
	switch count := uint64(len(m.Entries)); {
	case m.GetReject():
		return text + " refused"
	case count == 1:
		return fmt.Sprintf("%s index %d", text, m.GetIndex()+1)
	case count > 1:
		return fmt.Sprintf("%s index %d-%d", text, m.GetIndex()+1, m.GetIndex()+count)
	}
	switch m.GetType() {
	case pb.MsgApp, pb.MsgHeartbeat:
		return fmt.Sprintf("%s commit %d", text, m.GetCommit())
	case pb.MsgAppResp:
		return fmt.Sprintf("%s index %d", text, m.GetIndex())
	case pb.MsgVote, pb.MsgPreVote:
		return fmt.Sprintf("%s last %d of t%d", text, m.GetIndex(), m.GetLogTerm())
	case pb.MsgSnap:
		return fmt.Sprintf("%s through %d", text, m.GetSnapshot().GetMetadata().GetIndex())
	default:
		return text
	}
}
