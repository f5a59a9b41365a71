package kv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/kv"
)

func command(op kv.Op, client, seq, key uint32, value string) (kv.Command, []byte) {
	return kv.Command{Request: kv.Request{Client: client, Seq: seq}, Op: op, Key: key, Size: uint32(len(value))}, []byte(value)
}

func TestARetryHasOneEffectAndTheFirstResultAlsoAcrossASnapshot(t *testing.T) {
	store := kv.NewStore(kv.Preload{})
	first, _ := store.Write(command(kv.Put, 0, 1, 7, "first"))
	store.Write(command(kv.Put, 1, 1, 7, "second"))
	restored, err := kv.Restore(store.AppendSnapshot(nil))
	require.NoError(t, err)
	assert.Len(t, store.AppendSnapshot(nil), store.SnapshotSize())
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
	store := kv.NewStore(kv.Preload{Keys: 3, Bytes: 4})
	store.Write(command(kv.Patch, 0, 1, 0, "ab"))
	store.Write(command(kv.Put, 0, 2, 1, "c"))
	_, value := store.Read(kv.Command{Op: kv.Scan, Size: 5})
	assert.Equal(t, "ab\x00\x00c\x00\x00\x00\x00", string(value))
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
	store := kv.NewStore(kv.Preload{Keys: 2, Bytes: 3})
	store.Write(command(kv.Put, 1, 1, 0, "value"))
	f.Add(store.AppendSnapshot(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if store, err := kv.Restore(data); err == nil {
			require.Equal(t, data, store.AppendSnapshot(nil))
		}
	})
}
