package replog_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/labtest"
	"github.com/quorumlab/quorumlab/replog"
)

// session is three replicas after some work, with all that they sent and wrote.
type session struct {
	replicas []replog.Replica
	messages [][]byte
	// records are those of node 1.
	records [][]byte
}

const now = time.Second

// newSession elects node 1, commits entries without node 3, compacts, and brings node 3 up to date.
func newSession(t testing.TB, p replog.Protocol) *session {
	s := &session{}
	for id := range replog.FirstN(3).All() {
		r, err := p.Open(p.DefaultConfig(id, 3), nil)
		require.NoError(t, err)
		s.replicas = append(s.replicas, r)
	}
	leader := s.replicas[0]
	leader.Wake(now)
	s.settle(t, 2)
	for range 3 {
		require.NoError(t, leader.Propose(now, []byte("entry")))
		s.settle(t, 2)
	}
	commit := leader.Status().Commit
	leader.Compact(commit, commit, []byte("state"))
	leader.Wake(2 * now)
	s.settle(t, 3)
	return s
}

func (s *session) settle(t testing.TB, nodes int) {
	for range 8 {
		for i, r := range s.replicas[:nodes] {
			out := r.Drain(now)
			for _, m := range out.Messages {
				if s.messages = append(s.messages, bytes.Clone(m.Data)); int(m.To) <= nodes {
					require.NoError(t, s.replicas[m.To-1].Step(now, replog.ID(i+1), m.Data))
				}
			}
			for w := 0; i == 0 && w < len(out.Writes); w++ {
				s.records = append(s.records, bytes.Clone(out.Writes[w].Data))
			}
			if len(out.Writes) > 0 {
				r.Synced(now, out.Writes[len(out.Writes)-1].Seq)
			}
		}
	}
}

func modestly(t *testing.T, do func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20))
}

// A message that decodes may still be a lie, which these protocols do not claim to survive. It may
// stop a replica with an error, but not with a panic.
func FuzzMessages(f *testing.F) {
	protocols := labtest.Protocols()
	for i, p := range protocols {
		for _, msg := range newSession(f, p).messages {
			f.Add(uint8(i), msg)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, msg []byte) {
		p := protocols[int(which)%len(protocols)]
		s := newSession(t, p)
		modestly(t, func() {
			require.NotEmpty(t, p.Describe(msg))
			for i, from := range []replog.ID{2, 1} {
				r := s.replicas[i]
				before := r.Status()
				if err := r.Step(now, from, msg); errors.Is(err, replog.ErrMalformed) {
					require.Equal(t, before, r.Status())
				}
			}
		})
	})
}

func FuzzRecords(f *testing.F) {
	protocols := labtest.Protocols()
	var records [][][]byte
	for i, p := range protocols {
		records = append(records, newSession(f, p).records)
		for at, record := range records[i] {
			f.Add(uint8(i), uint8(at), record)
		}
	}
	f.Fuzz(func(t *testing.T, which, at uint8, record []byte) {
		i := int(which) % len(protocols)
		earlier := records[i][:int(at)%len(records[i])]
		modestly(t, func() {
			r, err := protocols[i].Open(protocols[i].DefaultConfig(1, 3), append(earlier[:len(earlier):len(earlier)], record))
			if err == nil {
				require.NotNil(t, r.Drain(0))
			}
		})
	})
}
