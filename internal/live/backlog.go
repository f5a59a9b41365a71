package live

import "github.com/quorumlab/quorumlab/internal/ring"

const chunkSize = 256 << 10

// backlog is a queue of bytes in chunks that it reuses. To grow one buffer would stall the loop
// just when it is behind.
type backlog struct {
	chunks ring.Queue[[]byte]
	spare  [][]byte
	bytes  int
}

func (b *backlog) push(data []byte) {
	for b.bytes += len(data); len(data) > 0; {
		if b.chunks.Len() == 0 || len(*b.chunks.Back()) == chunkSize {
			if len(b.spare) == 0 {
				b.spare = append(b.spare, make([]byte, 0, chunkSize))
			}
			b.chunks.Push(b.spare[len(b.spare)-1])
			b.spare = b.spare[:len(b.spare)-1]
		}
		last := b.chunks.Back()
		n := min(len(data), chunkSize-len(*last))
		*last, data = append(*last, data[:n]...), data[n:]
	}
}

// next returns the oldest chunk, or nil. It takes back the one that has been written.
func (b *backlog) next(written []byte) []byte {
	if written != nil {
		b.spare = append(b.spare, written[:0])
	}
	if b.chunks.Len() == 0 {
		return nil
	}
	b.bytes -= len(*b.chunks.Front())
	return b.chunks.Pop()
}
