package check_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/check"
	"github.com/quorumlab/quorumlab/internal/kv"
)

// clients drives a History on one key. A write's stamp is its client's number.
type clients struct {
	check.History
	err error
}

func (c *clients) send(op kv.Op, client uint32) *clients {
	c.Sent(kv.Command{Request: kv.Request{Client: client, Seq: 1}, Op: op})
	return c
}

func (c *clients) answer(client uint32, position uint64, sawClient uint32) *clients {
	result := kv.Result{Position: position}
	if sawClient != 0 {
		result.Seen = kv.Command{Request: kv.Request{Client: sawClient, Seq: 1}}.Stamp()
	}
	c.err = cmp.Or(c.err, c.Answered(client, result))
	return c
}

func TestHistory(t *testing.T) {
	two := func() *clients { return new(clients).send(kv.Put, 1).send(kv.Put, 2) }
	for name, c := range map[string]struct {
		history *clients
		problem string
	}{
		"replies out of order":        {two().send(kv.Get, 3).answer(2, 2, 1).answer(1, 1, 0).answer(3, 1, 1), ""},
		"an unanswered write is seen": {two().answer(2, 2, 1).send(kv.Get, 3).answer(3, 2, 2), ""},
		"a lost write":                {two().answer(1, 1, 0).answer(2, 1, 0), "already had"},
		"a write that misses another": {two().answer(1, 1, 0).answer(2, 2, 0), "saw version"},
		"a stale read":                {two().answer(1, 1, 0).send(kv.Get, 3).answer(3, 0, 0), "acknowledged before"},
		"a read of the wrong value":   {two().answer(1, 1, 0).answer(2, 2, 1).send(kv.Get, 3).answer(3, 2, 1), "saw version"},
		"a write applied twice":       {two().answer(1, 1, 0).answer(2, 3, 1), "sent only 2"},
		"a value that nobody wrote":   {two().answer(2, 2, 9), "saw version"},
	} {
		if err := cmp.Or(c.history.err, c.history.Finish()); c.problem == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.problem, name)
		}
	}
}

func TestAgreementHoldsOverALongLog(t *testing.T) {
	var a check.Agreement
	for index := uint64(1); index <= 100_000; index++ {
		require.NoError(t, a.Applied(1, index, 7*index))
	}
	require.NoError(t, a.Applied(2, 99_000, 7*99_000))
	require.ErrorContains(t, a.Applied(3, 99_000, 1), "node 3 disagrees with node 1")
}
