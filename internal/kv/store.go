package kv

import (
	"encoding/binary"
	"slices"
)

// Store is one replica's state.
type Store struct {
	records  []record
	sessions []session
	writes   uint64
	// digest is a hash of all that has been applied and of its effects.
	digest uint64
	bytes  int
	// slab is cut into values, so that a million small ones are not a million allocations.
	slab    []byte
	scanned []byte
}

type record struct {
	stamp Stamp
	value []byte
}

// session is a client's last write. Reads need none: to repeat one is harmless.
type session struct {
	seq    uint32
	result Result
}

// Preload is the records that a store starts with.
type Preload struct{ Keys, Bytes int }

// NewStore returns a store that has applied nothing.
func NewStore(preload Preload) *Store {
	s := &Store{records: make([]record, preload.Keys)}
	for i := range s.records {
		s.resize(&s.records[i], preload.Bytes)
	}
	return s
}

// Extend returns table with at least n items.
func Extend[T any](table []T, n int) []T {
	if n <= len(table) {
		return table
	}
	return append(table, make([]T, n-len(table))...)
}

// Write applies a Put or a Patch, unless it has taken effect before, and returns its first result.
// Stale says that the client has since moved on, so that this is gone and nobody waits for it.
func (s *Store) Write(c Command, value []byte) (result Result, stale bool) {
	if int(c.Client) >= len(s.sessions) || int(c.Key) >= len(s.records) {
		s.sessions, s.records = Extend(s.sessions, int(c.Client)+1), Extend(s.records, int(c.Key)+1)
	}
	last := &s.sessions[c.Client]
	if c.Seq <= last.seq {
		return last.result, c.Seq < last.seq
	}
	r := &s.records[c.Key]
	s.writes++
	result = Result{Position: s.writes, Seen: r.stamp}
	if len(value) > len(r.value) || c.Op == Put && len(value) < len(r.value) {
		s.resize(r, len(value))
	}
	copy(r.value, value)
	r.stamp, last.seq, last.result = c.Stamp(), c.Seq, result
	s.Mix(uint64(result.Seen))
	return result, false
}

// resize leaves the content of a grown value undefined.
func (s *Store) resize(r *record, size int) {
	const slabSize, smallValue = 1 << 16, 1 << 10
	s.bytes += size - len(r.value)
	switch {
	case size <= cap(r.value):
		r.value = r.value[:size]
	case size > smallValue:
		r.value = make([]byte, size)
	default:
		if len(s.slab) < size {
			s.slab = make([]byte, min(slabSize, 2*s.bytes))
		}
		r.value, s.slab = s.slab[:size:size], s.slab[size:]
	}
}

// Read runs a Get or a Scan. The value is valid until the next call.
func (s *Store) Read(c Command) (result Result, value []byte) {
	result.Position = s.writes
	if c.Op == Get {
		r := s.record(c.Key)
		result.Seen = r.stamp
		return result, r.value
	}
	s.scanned = s.scanned[:0]
	for key := c.Key; key < c.Key+c.Size; key++ {
		r := s.record(key)
		result.Seen = result.Seen.Fold(r.stamp)
		s.scanned = append(s.scanned, r.value[:min(len(r.value), MaxValue-len(s.scanned))]...)
	}
	return result, s.scanned
}

func (s *Store) record(key uint32) record {
	if int(key) < len(s.records) {
		return s.records[key]
	}
	return record{}
}

// Mix adds a word to the digest.
func (s *Store) Mix(word uint64) { s.digest = (s.digest<<5|s.digest>>59)*0x9e3779b97f4a7c15 ^ word }

// Digest returns a hash of the store's history. Replicas that agree have the same one.
func (s *Store) Digest() uint64 { return s.digest }

const snapshotHeader, sessionSize, recordHeader = 24, 20, 12

// SnapshotSize returns the length of what AppendSnapshot adds.
func (s *Store) SnapshotSize() int {
	return snapshotHeader + sessionSize*len(s.sessions) + recordHeader*len(s.records) + s.bytes
}

// AppendSnapshot encodes the whole state, sessions included.
func (s *Store) AppendSnapshot(to []byte) []byte {
	le := binary.LittleEndian
	to = slices.Grow(to, s.SnapshotSize())
	to = le.AppendUint64(le.AppendUint64(le.AppendUint64(to, s.writes), s.digest), uint64(len(s.sessions)))
	for _, last := range s.sessions {
		to = le.AppendUint64(le.AppendUint64(le.AppendUint32(to, last.seq), last.result.Position), uint64(last.result.Seen))
	}
	for _, r := range s.records {
		to = append(le.AppendUint32(le.AppendUint64(to, uint64(r.stamp)), uint32(len(r.value))), r.value...)
	}
	return to
}

// Restore returns the store that a snapshot holds.
func Restore(data []byte) (*Store, error) {
	le := binary.LittleEndian
	if len(data) < snapshotHeader || le.Uint64(data[16:]) > uint64(len(data)-snapshotHeader)/sessionSize {
		return nil, ErrCorrupt
	}
	s := &Store{writes: le.Uint64(data), digest: le.Uint64(data[8:]), sessions: make([]session, le.Uint64(data[16:]))}
	data = slices.Clone(data[snapshotHeader:]) // the values stay in this copy
	for i := range s.sessions {
		s.sessions[i] = session{le.Uint32(data), Result{le.Uint64(data[4:]), Stamp(le.Uint64(data[12:]))}}
		data = data[sessionSize:]
	}
	for len(data) > 0 {
		if len(data) < recordHeader || int(le.Uint32(data[8:])) > len(data)-recordHeader {
			return nil, ErrCorrupt
		}
		end := recordHeader + int(le.Uint32(data[8:]))
		s.records = append(s.records, record{Stamp(le.Uint64(data)), data[recordHeader:end:end]})
		s.bytes += end - recordHeader
		data = data[end:]
	}
	return s, nil
}
