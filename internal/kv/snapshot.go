package kv

import (
	"encoding/binary"
	"slices"
)

// A snapshot is a header, the sessions, each record's stamp and size, and then the values.
const snapshotHeader, sessionSize, recordSize = 24, 20, 12

// SnapshotSize returns the length of a Snapshot.
func (s *Store) SnapshotSize() int {
	return snapshotHeader + sessionSize*len(s.sessions) + recordSize*len(s.records) + s.bytes
}

// Snapshot encodes the whole state, sessions included. A hollow store's is as long as any other.
func (s *Store) Snapshot() []byte {
	le := binary.LittleEndian
	to := make([]byte, 0, s.SnapshotSize())
	to = le.AppendUint64(le.AppendUint64(to, s.writes), s.digest)
	to = le.AppendUint32(le.AppendUint32(to, uint32(len(s.sessions))), uint32(len(s.records)))
	for _, last := range s.sessions {
		to = le.AppendUint64(le.AppendUint64(le.AppendUint32(to, last.seq), last.result.Position), uint64(last.result.Seen))
	}
	for _, r := range s.records {
		to = le.AppendUint32(le.AppendUint64(to, uint64(r.stamp)), r.size)
	}
	if s.contents != nil {
		for _, value := range s.contents.values {
			to = append(to, value...)
		}
	}
	return to[:s.SnapshotSize()]
}

// Restore returns the store that a snapshot holds. Hollow is as in Config.
func Restore(data []byte, hollow bool) (*Store, error) {
	le := binary.LittleEndian
	if len(data) < snapshotHeader {
		return nil, ErrCorrupt
	}
	s := &Store{writes: le.Uint64(data), digest: le.Uint64(data[8:])}
	sessions, records, data := uint64(le.Uint32(data[16:])), uint64(le.Uint32(data[20:])), data[snapshotHeader:]
	if sessions*sessionSize+records*recordSize > uint64(len(data)) {
		return nil, ErrCorrupt
	}
	s.sessions, s.records = make([]session, sessions), make([]record, records)
	for i := range s.sessions {
		s.sessions[i], data = session{le.Uint32(data), Result{le.Uint64(data[4:]), Stamp(le.Uint64(data[12:]))}}, data[sessionSize:]
	}
	for key := range s.records {
		s.records[key], data = record{Stamp(le.Uint64(data)), le.Uint32(data[8:])}, data[recordSize:]
		s.bytes += int(s.records[key].size)
	}
	if s.bytes != len(data) {
		return nil, ErrCorrupt
	}
	if !hollow {
		s.contents, data = &contents{values: make([][]byte, records)}, slices.Clone(data) // the values stay in this copy
		for key, r := range s.records {
			s.contents.values[key], data = data[:r.size:r.size], data[r.size:]
		}
	}
	return s, nil
}
