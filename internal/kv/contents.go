package kv

import "github.com/quorumlab/quorumlab/internal/dense"

// contents is the bytes of the records, by key.
type contents struct {
	values [][]byte
	// slab is cut into values, so that a million small ones are not a million allocations.
	slab []byte
}

// write gives a record its size, and overwrites its start. A value that grows is overwritten whole.
func (c *contents) write(key uint32, size int, start []byte) {
	const slabSize, smallValue = 1 << 16, 1 << 10
	if int(key) >= len(c.values) {
		c.values = dense.Extend(c.values, int(key)+1)
	}
	switch value := &c.values[key]; {
	case size == len(*value):
	case size <= cap(*value):
		*value = (*value)[:size]
	case size > smallValue:
		*value = make([]byte, size)
	default:
		if len(c.slab) < size {
			c.slab = make([]byte, slabSize)
		}
		*value, c.slab = c.slab[:size:size], c.slab[size:]
	}
	copy(c.values[key], start)
}
