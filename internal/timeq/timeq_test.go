package timeq_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/internal/timeq"
)

func TestQueueAgreesWithAStableSort(t *testing.T) {
	type item struct {
		at    time.Duration
		order int
	}
	random := rand.New(rand.NewPCG(1, 2))
	var q timeq.Queue[item]
	var twin []item
	for order := range 3000 {
		if it := (item{time.Duration(order/10 + random.IntN(20)), order}); random.IntN(5) < 3 {
			q.Push(it.at, it)
			twin = append(twin, it)
		} else if len(twin) > 0 {
			slices.SortStableFunc(twin, func(a, b item) int { return cmp.Compare(a.at, b.at) })
			require.Equal(t, twin[0].at, q.Next())
			require.Equal(t, twin[0], q.Pop())
			twin = twin[1:]
		}
	}
	require.Equal(t, len(twin), q.Len())
}
