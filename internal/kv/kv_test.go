package kv_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/kv"
)

func command(op kv.Op, client, seq, key uint32, value string) (kv.Command, []byte) {
	return kv.Command{Request: kv.Request{Client: client, Seq: seq}, Op: op, Key: key, Size: uint32(len(value))}, []byte(value)
}

func TestARetryHasOneEffectAndTheFirstResultAlsoAcrossASnapshot(t *testing.T) {
	store := kv.NewStore(kv.Config{})
	first, _ := store.Write(command(kv.Put, 0, 1, 7, "first"))
	store.Write(command(kv.Put, 1, 1, 7, "second"))
	restored, err := kv.Restore(store.Snapshot(), false)
	require.NoError(t, err)
	for _, s := range []*kv.Store{store, restored} {
		again, stale := s.Write(command(kv.Put, 0, 1, 7, "first"))
		assert.Equal(t, first, again)
		assert.False(t, stale)
		result, value := s.Read(kv.Command{Op: kv.Get, Key: 7})
		assert.Equal(t, "second", string(value))
		assert.Equal(t, uint64(2), result.Position)
	}
	assert.Equal(t, store.Digest(), restored.Digest())
}

func TestAPatchKeepsTheRecordAndAScanJoinsThem(t *testing.T) {
	store := kv.NewStore(kv.Config{Keys: 3, RecordBytes: 4})
	store.Write(command(kv.Patch, 0, 1, 0, "ab"))
	store.Write(command(kv.Put, 0, 2, 1, "c"))
	_, value := store.Read(kv.Command{Op: kv.Scan, Size: 5})
	assert.Equal(t, "ab\x00\x00c\x00\x00\x00\x00", string(value))
}

func TestAHollowStoreDiffersOnlyInTheBytesOfValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	full, hollow := kv.NewStore(kv.Config{Keys: 4, RecordBytes: 9}), kv.NewStore(kv.Config{Keys: 4, RecordBytes: 9, Hollow: true})
	for seq := range uint32(2000) {
		c, value := command(kv.Op(random.IntN(4)), random.Uint32N(3), seq+1, random.Uint32N(30), strings.Repeat("v", random.IntN(20)))
		if c.Op.IsRead() {
			want, wantValue := full.Read(c)
			got, gotValue := hollow.Read(c)
			require.Equal(t, want, got)
			require.Len(t, gotValue, len(wantValue))
			continue
		}
		want, _ := full.Write(c, value)
		got, _ := hollow.Write(c, value)
		require.Equal(t, want, got)
		require.Len(t, hollow.Snapshot(), len(full.Snapshot()))
		if seq%10 == 0 {
			var fullErr, hollowErr error
			full, fullErr = kv.Restore(full.Snapshot(), false)
			hollow, hollowErr = kv.Restore(hollow.Snapshot(), true)
			require.NoError(t, errors.Join(fullErr, hollowErr))
		}
	}
	assert.Equal(t, full.Digest(), hollow.Digest())
}

func FuzzDecode(f *testing.F) {
	c, value := command(kv.Put, 1, 2, 3, "value")
	f.Add(c.Append(nil, value))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, value, rest, err := kv.Decode(data); err == nil {
			require.Equal(t, data, append(c.Append(nil, value), rest...))
		}
	})
}

func FuzzRestore(f *testing.F) {
	store := kv.NewStore(kv.Config{Keys: 2, RecordBytes: 3})
	store.Write(command(kv.Put, 1, 1, 0, "value"))
	f.Add(store.Snapshot())
	f.Fuzz(func(t *testing.T, data []byte) {
		if store, err := kv.Restore(data, false); err == nil {
			require.Equal(t, data, store.Snapshot())
		}
	})
}
