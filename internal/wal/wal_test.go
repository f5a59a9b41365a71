package wal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/replog"
)

const smallSegment = 512

func commit(t testing.TB, l *Log, writes ...replog.Write) {
	for _, w := range writes {
		l.Append(w)
	}
	require.NoError(t, l.Commit(l.Take(), func() {}))
}

func record(i int) []byte { return fmt.Appendf(nil, "record number %03d", i) }

// filled returns a closed log with a sync for each of n records.
func filled(t testing.TB, n int) (dir string, records [][]byte) {
	dir = filepath.Join(t.TempDir(), "node")
	l, _, err := open(dir, true, smallSegment)
	require.NoError(t, err)
	for i := range n {
		records = append(records, record(i))
		commit(t, l, replog.Write{Data: record(i), Sync: true})
	}
	require.NoError(t, l.Close())
	return dir, records
}

func reopen(dir string) ([][]byte, error) {
	l, records, err := open(dir, false, smallSegment)
	if err != nil {
		return nil, err
	}
	return records, l.Close()
}

func edit(t *testing.T, dir string, segment uint64, change func([]byte)) {
	path := (&Log{dir: dir}).segmentPath(segment)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	change(data)
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

func TestRecordsSurviveOverSegmentsAndRestarts(t *testing.T) {
	dir, want := filled(t, 20)
	l, _, err := open(dir, false, smallSegment)
	require.NoError(t, err)
	large := bytes.Repeat([]byte("x"), 3*smallSegment)
	commit(t, l, replog.Write{Data: large})
	commit(t, l, replog.Write{Data: record(99)})
	require.NoError(t, l.Close())
	got, err := reopen(dir)
	require.NoError(t, err)
	assert.Equal(t, append(want, large, record(99)), got)
}

func TestATornTailIsCutOffAtAnyByte(t *testing.T) {
	for kept := range headerSize + 1 + len(record(2)) {
		dir, want := filled(t, 3)
		edit(t, dir, 1, func(data []byte) { clear(data[bytes.Index(data, record(2))-1-headerSize+kept:]) })
		l, got, err := open(dir, false, smallSegment)
		require.NoError(t, err)
		require.Equal(t, want[:2], got)
		commit(t, l, replog.Write{Data: []byte("new")})
		require.NoError(t, l.Close())
		got, err = reopen(dir)
		require.NoError(t, err)
		require.Equal(t, append(want[:2], []byte("new")), got)
	}
}

func TestDamageInSyncedDataStopsTheNode(t *testing.T) {
	flip := func(segment uint64, i, offset int) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			edit(t, dir, segment, func(data []byte) { data[bytes.Index(data, record(i))+offset] ^= 1 })
		}
	}
	remove := func(segment uint64) func(*testing.T, string) {
		return func(t *testing.T, dir string) { require.NoError(t, os.Remove((&Log{dir: dir}).segmentPath(segment))) }
	}
	for name, damage := range map[string]func(*testing.T, string){
		"a record":            flip(1, 1, 3),
		"a length":            flip(1, 1, -1-headerSize+4),
		"the very last sync":  flip(3, 14, 3),
		"a segment's end":     func(t *testing.T, dir string) { edit(t, dir, 1, func(data []byte) { clear(data[200:]) }) },
		"a missing segment":   remove(2),
		"the last is missing": remove(3),
		"a wiped disk":        func(t *testing.T, dir string) { require.NoError(t, os.RemoveAll(dir)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, _ := filled(t, 15)
			damage(t, dir)
			_, err := reopen(dir)
			require.ErrorIs(t, err, ErrDamaged)
		})
	}
}

func TestCheckpointsSupersedeAndFreeSegments(t *testing.T) {
	dir, _ := filled(t, 30)
	l, _, err := open(dir, false, smallSegment)
	require.NoError(t, err)
	commit(t, l, replog.Write{Data: []byte("before")}, replog.Write{Data: []byte("back"), State: []byte("ground"), Checkpoint: true}, replog.Write{Data: []byte("after")})
	require.Eventually(t, func() bool {
		numbers, _ := segmentNumbers(dir)
		return len(numbers) == 1
	}, time.Minute, time.Millisecond)
	want := [][]byte{[]byte("background"), []byte("after")}
	for i := range 30 { // into recycled segments, whose old frames must stay dead
		commit(t, l, replog.Write{Data: record(100 + i)})
		want = append(want, record(100+i))
	}
	require.NoError(t, l.Close())

	l, got, err := open(dir, false, smallSegment)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	commit(t, l, replog.Write{Data: []byte("rece"), State: []byte("ived"), Checkpoint: true, Sync: true})
	require.NoError(t, l.Close())
	got, err = reopen(dir)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("received")}, got)

	require.NoError(t, os.Truncate(filepath.Join(dir, checkpointName), 25))
	_, err = reopen(dir)
	require.ErrorIs(t, err, ErrDamaged)
}

func TestAFailedWriteOrSyncIsNeverAcknowledged(t *testing.T) {
	for device, problem := range map[string]string{"/dev/full": "no space", "/dev/null": "syncing"} {
		if runtime.GOOS != "linux" {
			t.Skip("these devices are Linux's")
		}
		l, _, err := open(t.TempDir(), true, smallSegment)
		require.NoError(t, err)
		require.NoError(t, l.segment.Close())
		l.segment, err = os.OpenFile(device, os.O_WRONLY, 0)
		require.NoError(t, err)
		require.ErrorContains(t, l.Commit(l.Take(), func() { t.Error("it was called durable") }), problem)
		require.NoError(t, l.Close())
	}
}

func FuzzSegment(f *testing.F) {
	dir, _ := filled(f, 3)
	data, err := os.ReadFile((&Log{dir: dir}).segmentPath(1))
	require.NoError(f, err)
	f.Add(data, appendRecord(nil, replog.Write{Data: record(1), Checkpoint: true}))
	f.Fuzz(func(t *testing.T, file, body []byte) {
		// Mutation rarely passes a checksum, so the body also goes in under a valid header.
		sealed := append(make([]byte, headerSize), body...)
		sealHeader(sealed, recordsFrame, 0, 1, 0)
		for _, segment := range [][]byte{file, sealed} {
			offset, _, _ := new(replay).segment(segment, 1)
			require.LessOrEqual(t, offset, len(segment))
		}
	})
}
