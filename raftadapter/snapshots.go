package raftadapter

import (
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
)

// snapshotTransfer follows a peer from being sent a snapshot until it has caught up.
type snapshotTransfer struct {
	to uint64
	// needs is the index after which the peer needs the log.
	needs, index uint64
	retryAt      time.Duration
	sends        int
	// heardAt is the last tick at which the library counted the peer as active.
	heardAt time.Duration
}

func (r *replica) Compact(index, trim uint64, state []byte) {
	s := r.storage
	if index <= s.snapshot.GetMetadata().GetIndex() {
		return
	}
	meta := &pb.SnapshotMetadata{Index: new(index), Term: new(must(s.Term(index))), ConfState: s.conf}
	s.snapshot = &pb.Snapshot{Metadata: meta, Data: state}
	s.checkpoint(&r.out, false)
	_ = s.Compact(trim) // an error says that the log already starts later
}

func (r *replica) sentSnapshot(now time.Duration, m *pb.Message) {
	at := slices.IndexFunc(r.transfers, func(t snapshotTransfer) bool { return t.to == m.GetTo() })
	if at < 0 {
		at, r.transfers = len(r.transfers), append(r.transfers, snapshotTransfer{to: m.GetTo()})
	}
	t := &r.transfers[at]
	t.index = m.GetSnapshot().GetMetadata().GetIndex()
	t.needs, t.heardAt = t.index, now
	t.retryAt = now + r.cfg.Election.SnapshotWait(len(m.GetSnapshot().GetData()), t.sends)
	t.sends++
}

// watchSnapshots reports a snapshot as failed when it is overdue. Without a report, the library
// would wait for it for ever.
func (r *replica) watchSnapshots(now time.Duration) {
	r.transfers = slices.DeleteFunc(r.transfers, func(t snapshotTransfer) bool {
		progress, member := r.progress(t.to)
		if progress.State == tracker.StateSnapshot {
			return false
		}
		caughtUp := progress.Match > t.index && progress.Match >= r.storage.snapshot.GetMetadata().GetIndex()
		return !member || caughtUp || now-t.heardAt > 2*r.cfg.Election.Timeout
	})
	for i := range r.transfers {
		t := &r.transfers[i]
		progress, _ := r.progress(t.to)
		t.needs = max(t.index, progress.Match)
		if progress.RecentActive {
			t.heardAt = now
		}
		if progress.State == tracker.StateSnapshot && now >= t.retryAt {
			r.node.ReportSnapshot(t.to, raft.SnapshotFailure)
		}
	}
}

func (r *replica) pinned() uint64 {
	var lowest uint64
	for _, t := range r.transfers {
		if lowest == 0 || t.needs < lowest {
			lowest = t.needs
		}
	}
	return lowest
}

func (r *replica) progress(of uint64) (progress tracker.Progress, member bool) {
	r.node.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		if id == of {
			progress, member = p, true
		}
	})
	return progress, member
}
