package node

import (
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/internal/ring"
	"github.com/quorumlab/quorumlab/replog"
)

// reads are those that bypass the log. All that arrive in a turn share one round with a quorum.
type reads struct {
	queue ring.Queue[kv.Command]
	// served counts the reads that have left the queue. A round's token is what served will be
	// after its last read, so that a grant also covers all earlier rounds.
	served uint64
	// rounds holds the tokens that wait for a grant, and asked is the last of all.
	rounds ring.Queue[uint64]
	asked  uint64
	// granted wait for the log to be applied.
	granted ring.Queue[replog.Grant]
}

// confirmReads starts a round for the new reads, and reports whether it did.
func (n *Node) confirmReads(now time.Duration) bool {
	r := &n.reads
	token := r.served + uint64(r.queue.Len())
	if token == r.asked || r.rounds.Len() >= n.cfg.Batch.Window || n.replica.(replog.Reader).Read(now, token) != nil {
		return false
	}
	r.asked = token
	r.rounds.Push(token)
	return true
}

func (n *Node) serveReads(grants []replog.Grant) {
	r := &n.reads
	for _, grant := range grants {
		for r.rounds.Len() > 0 && *r.rounds.Front() <= grant.Token {
			r.granted.Push(replog.Grant{Token: r.rounds.Pop(), Index: grant.Index})
		}
	}
	for r.granted.Len() > 0 && r.granted.Front().Index <= n.applied {
		token := r.granted.Pop().Token
		n.world.Applying(int(token - r.served))
		for ; r.served < token; r.served++ {
			n.read(r.queue.Pop())
		}
	}
}
