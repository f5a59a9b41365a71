// Package check judges every run, in linear time and bounded memory. It sees only what clients
// see and a digest from each replica, so it trusts no protocol and works in both worlds.
package check

import (
	"fmt"

	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
)

// Agreement checks that all replicas apply the same entries in the same order, to the same effect.
// A digest covers all earlier entries, so a replica that is too far behind to be compared is
// judged for its whole history once it has caught up. The zero value is ready for use.
type Agreement struct {
	// recent holds the first report for each index after base.
	recent ring.Queue[witness]
	base   uint64
}

type witness struct {
	digest uint64
	node   replog.ID
}

const recentEntries = 1 << 15

// Applied takes a replica's digest after an index.
func (a *Agreement) Applied(node replog.ID, index, digest uint64) error {
	if index <= a.base {
		return nil
	}
	if index-a.base > recentEntries {
		dropped := index - a.base - recentEntries
		a.recent.Drop(int(min(dropped, uint64(a.recent.Len()))))
		a.base += dropped
	}
	at := int(index - a.base - 1)
	for a.recent.Len() <= at {
		a.recent.Push(witness{})
	}
	first := a.recent.At(at)
	if first.node == replog.None {
		*first = witness{digest, node}
	} else if first.digest != digest {
		return fmt.Errorf("node %d disagrees with node %d about the log or the state at index %d", node, first.node, index)
	}
	return nil
}
