// Package paxos is what Multi-Paxos and Basic Paxos share: the acceptor with its log and disk
// records, the learner, and the wire format. The proposers are theirs.
package paxos

import (
	"fmt"

	"github.com/quorumlab/quorumlab/replog"
)

// Ballot is a round and the node that owns it, ordered by round first. Zero is no ballot.
type Ballot uint64

// NewBallot returns the ballot of node in round.
func NewBallot(round uint64, node replog.ID) Ballot { return Ballot(round<<8 | uint64(node)) }

// Round returns the ballot's round.
func (b Ballot) Round() uint64 { return uint64(b >> 8) }

func (b Ballot) String() string { return fmt.Sprintf("%d.%d", b.Round(), uint8(b)) }
