package live

import (
	"bytes"
	"io"
	"runtime"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/kv"
)

func framed(bodies ...[]byte) []byte {
	var o outlet
	for _, body := range bodies {
		o.send(messageFrame, 1, time.Second, body)
	}
	o.finish()
	return o.filling
}

func TestFramesSurviveAnySplit(t *testing.T) {
	want := [][]byte{[]byte("a"), {}, bytes.Repeat([]byte("b"), 600_000), []byte("c")}
	for _, split := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader} {
		var got [][]byte
		require.ErrorIs(t, readFrames(split(bytes.NewReader(framed(want...))), maxClientFrame, func(frames []frame) error {
			for _, f := range frames {
				got = append(got, bytes.Clone(f.body))
			}
			return nil
		}), io.EOF)
		assert.Equal(t, want, got)
	}
}

func TestAnOversizedFrameIsRefusedAndAFalseLengthClaimsNoMemory(t *testing.T) {
	header := framed(nil)
	le.PutUint32(header, 1<<30)
	require.ErrorIs(t, readFrames(bytes.NewReader(header), maxClientFrame, nil), errBadFrame)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.ErrorIs(t, readFrames(bytes.NewReader(header), maxPeerFrame, nil), io.EOF)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func FuzzFrames(f *testing.F) {
	f.Add(framed(appendReply(nil, kv.Reply{}, []byte("value")), mustJSON(order{Transfer: 2})))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = readControl(bytes.NewReader(data), &order{}) // it may fail, and must not panic
		require.Error(t, readFrames(bytes.NewReader(data), maxPeerFrame, func(frames []frame) error {
			for _, f := range frames {
				if _, rest, err := nextReply(f.body); err == nil {
					require.Less(t, len(rest), len(f.body))
				}
			}
			return nil
		}))
	})
}
