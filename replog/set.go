package replog

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// ID names a node, from 1 to MaxID. A node that replaces another gets a new one.
type ID uint8

const (
	// None is the absence of a node.
	None ID = 0
	// MaxID is the highest ID, so that a Set fits in a word.
	MaxID ID = 63
)

// Set is a set of nodes.
type Set uint64

// SetOf returns the set of the given nodes.
func SetOf(ids ...ID) Set {
	var s Set
	for _, id := range ids {
		s = s.With(id)
	}
	return s
}

// FirstN returns the nodes 1 to n.
func FirstN(n int) Set { return Set(1)<<(n+1) - 2 }

// Has reports whether id is a member.
func (s Set) Has(id ID) bool { return s>>id&1 != 0 }

// With returns s plus id.
func (s Set) With(id ID) Set { return s | 1<<id }

// Without returns s less id.
func (s Set) Without(id ID) Set { return s &^ (1 << id) }

// Len counts the members.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// IsQuorumOf reports whether s holds a majority of voters.
func (s Set) IsQuorumOf(voters Set) bool { return (s & voters).Len() > voters.Len()/2 }

// All yields the members in ascending order.
func (s Set) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for rest := s; rest != 0; rest &= rest - 1 {
			if !yield(ID(bits.TrailingZeros64(uint64(rest)))) {
				return
			}
		}
	}
}

func (s Set) String() string { return fmt.Sprintf("%d", slices.Collect(s.All())) }
