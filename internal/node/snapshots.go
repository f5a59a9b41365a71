package node

import "github.com/quorumlab/quorumlab/internal/ring"

// snapshots measures the log, to decide when to take a snapshot and where to trim.
type snapshots struct {
	// kept has the size of each applied entry after index trimmed. total is their sum.
	kept    ring.Queue[logSize]
	trimmed uint64
	total   logSize
	// since is the growth after the last snapshot.
	since  logSize
	wanted bool
}

type logSize struct{ commands, bytes int }

// pinnedLogFactor times the policy's cap in bytes is the most log kept for a follower that is
// catching up. One that is slower than that gets another snapshot.
const pinnedLogFactor = 8

func (s *snapshots) applied(commands, bytes int) {
	// An empty entry counts as a command, or an endless run of elections would never be trimmed.
	size := logSize{max(commands, 1), bytes}
	s.kept.Push(size)
	s.total = logSize{s.total.commands + size.commands, s.total.bytes + bytes}
	s.since = logSize{s.since.commands + size.commands, s.since.bytes + bytes}
}

func (s *snapshots) restored(index uint64) {
	s.kept.Clear()
	s.trimmed, s.total, s.since = index, logSize{}, logSize{}
}

// maybeSnapshot compacts the log if it is time, and reports whether it did.
func (n *Node) maybeSnapshot() bool {
	s, policy := &n.snapshots, &n.cfg.Snapshot
	due := s.since.commands >= policy.Every || s.since.bytes >= policy.Bytes
	if due && policy.Amortize {
		due = s.since.bytes >= 2*n.store.SnapshotSize()
	}
	if !due && !s.wanted {
		return false
	}
	for s.total.commands > policy.Keep || s.total.bytes > policy.Bytes {
		pinned := n.status.Pinned != 0 && s.trimmed >= n.status.Pinned
		if pinned && s.total.bytes <= pinnedLogFactor*max(policy.Bytes, n.store.SnapshotSize()) {
			break
		}
		oldest := s.kept.Pop()
		s.total = logSize{s.total.commands - oldest.commands, s.total.bytes - oldest.bytes}
		s.trimmed++
	}
	n.replica.Compact(n.applied, s.trimmed, n.store.Snapshot())
	s.since, s.wanted = logSize{}, false
	n.Counters.Snapshots++
	return true
}
