package sim

import "math/bits"

// buffers recycles the copies of messages in flight, in sizes that are powers of two.
type buffers struct{ free [22][][]byte }

func (b *buffers) clone(data []byte) []byte {
	class := bits.Len(uint(len(data)) | 63)
	if class >= len(b.free) {
		return append([]byte(nil), data...)
	}
	free := b.free[class]
	if len(free) == 0 {
		return append(make([]byte, 0, 1<<class), data...)
	}
	b.free[class] = free[:len(free)-1]
	return append(free[len(free)-1], data...)
}

func (b *buffers) put(data []byte) {
	if class := bits.Len(uint(len(data)) | 63); class < len(b.free) {
		b.free[class] = append(b.free[class], data[:0])
	}
}
