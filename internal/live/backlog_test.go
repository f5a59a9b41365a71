package live

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABacklogKeepsItsBytesInOrder(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	var b backlog
	var pushed, written, chunk []byte
	for round := 0; round < 100 || chunk != nil; round++ {
		if round < 100 && random.IntN(2) == 0 {
			data := make([]byte, random.IntN(2*chunkSize))
			_, _ = source.Read(data) // it cannot fail
			b.push(data)
			pushed = append(pushed, data...)
		}
		written = append(written, chunk...)
		chunk = b.next(chunk)
		require.Equal(t, len(pushed)-len(written)-len(chunk), b.bytes)
	}
	require.True(t, bytes.Equal(pushed, written))
}
