package kv

import "github.com/quorumlab/quorumlab/internal/dense"

// Config is what a store starts with.
type Config struct {
	// Keys records of RecordBytes exist from the start.
	Keys, RecordBytes int
	// Hollow keeps each value's length but not its bytes, which then read as zeros. Checks judge
	// stamps and prices follow lengths, so a simulation loses nothing by it.
	Hollow bool
}

// Store is one replica's state.
type Store struct {
	records  []record
	sessions []session
	writes   uint64
	// digest is a hash of all that has been applied and of its effects.
	digest uint64
	// bytes is the sum of the records' sizes.
	bytes int
	// contents is nil in a hollow store.
	contents *contents
	// read is the buffer that Read returns.
	read []byte
}

type record struct {
	stamp Stamp
	size  uint32
}

// session is a client's last write. Reads need none: to repeat one is harmless.
type session struct {
	seq    uint32
	result Result
}

// NewStore returns a store that has applied nothing.
func NewStore(cfg Config) *Store {
	s := &Store{records: make([]record, cfg.Keys), bytes: cfg.Keys * cfg.RecordBytes}
	if !cfg.Hollow {
		s.contents = &contents{}
	}
	for key := range s.records {
		if s.records[key].size = uint32(cfg.RecordBytes); s.contents != nil {
			s.contents.write(uint32(key), cfg.RecordBytes, nil)
		}
	}
	return s
}

// Write applies a Put or a Patch, unless it has taken effect before, and returns its first result.
// Stale says that the client has since moved on, so that this is gone and nobody waits for it.
func (s *Store) Write(c Command, value []byte) (result Result, stale bool) {
	if int(c.Client) >= len(s.sessions) || int(c.Key) >= len(s.records) {
		s.sessions, s.records = dense.Extend(s.sessions, int(c.Client)+1), dense.Extend(s.records, int(c.Key)+1)
	}
	last := &s.sessions[c.Client]
	if c.Seq <= last.seq {
		return last.result, c.Seq < last.seq
	}
	r := &s.records[c.Key]
	s.writes++
	result = Result{Position: s.writes, Seen: r.stamp}
	if c.Op == Put || c.Size > r.size {
		s.bytes += int(c.Size) - int(r.size)
		r.size = c.Size
	}
	if s.contents != nil {
		s.contents.write(c.Key, int(r.size), value)
	}
	r.stamp, last.seq, last.result = c.Stamp(), c.Seq, result
	s.Mix(uint64(result.Seen))
	return result, false
}

// Read runs a Get or a Scan. The value is valid until the next call.
func (s *Store) Read(c Command) (result Result, value []byte) {
	result.Position = s.writes
	count, size := uint32(1), 0
	if c.Op == Scan {
		count = c.Size
	} else if s.contents != nil && int(c.Key) < len(s.records) {
		result.Seen = s.records[c.Key].stamp
		return result, s.contents.values[c.Key] // one value needs no copy
	}
	for key := c.Key; key < c.Key+count; key++ {
		var r record
		if int(key) < len(s.records) {
			r = s.records[key]
		}
		result.Seen = result.Seen.Fold(r.stamp)
		end := min(size+int(r.size), MaxValue)
		if s.read = dense.Extend(s.read, end); s.contents != nil && end > size {
			copy(s.read[size:end], s.contents.values[key])
		}
		size = end
	}
	return result, s.read[:size]
}

// Mix adds a word to the digest.
func (s *Store) Mix(word uint64) { s.digest = (s.digest<<5|s.digest>>59)*0x9e3779b97f4a7c15 ^ word }

// Digest returns a hash of the store's history. Replicas that agree have the same one.
func (s *Store) Digest() uint64 { return s.digest }
