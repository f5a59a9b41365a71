package paxos

import (
	"encoding/binary"

	"github.com/quorumlab/quorumlab/replog"
)

// Value is what a slot holds, in its encoded form: a length, then the payload. The length's top
// bit marks a change of members. Log, wire and disk share this form, so values are only copied.
type Value []byte

const (
	valueHeader = 4
	membersFlag = 1 << 31
)

// NoOp fills a slot for which nothing was proposed.
var NoOp = Value{0, 0, 0, 0}

// NewValue returns the value that carries an entry.
func NewValue(entry []byte) Value { return fillValue(make([]byte, valueHeader+len(entry)), entry) }

func fillValue(room, entry []byte) Value {
	binary.LittleEndian.PutUint32(room, uint32(len(entry)))
	copy(room[valueHeader:], entry)
	return room
}

// MembersValue returns the value that makes voters decide all later slots.
func MembersValue(voters replog.Set) Value {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(nil, membersFlag|8), uint64(voters))
}

// ChangesMembers reports whether the value came from MembersValue.
func (v Value) ChangesMembers() bool { return v[3]&(membersFlag>>24) != 0 }

func (v Value) voters() replog.Set { return replog.Set(binary.LittleEndian.Uint64(v[valueHeader:])) }

// Values is a checked run of values, for consecutive slots.
type Values []byte

// Next splits off the first value.
func (vs Values) Next() (Value, Values) {
	n := valueHeader + int(binary.LittleEndian.Uint32(vs)&^membersFlag)
	return Value(vs[:n]), vs[n:]
}

// Votes is a checked run of ballots, each with the value accepted in it, for consecutive slots.
// Ballot zero stands for a slot that has accepted nothing.
type Votes []byte

// Next splits off the first vote.
func (vs Votes) Next() (Ballot, Value, Votes) {
	value, rest := Values(vs[8:]).Next()
	return Ballot(binary.LittleEndian.Uint64(vs)), value, Votes(rest)
}

// countValues checks a run of values that each follow prefix other bytes.
func countValues(run []byte, prefix int) (count uint64, ok bool) {
	for ; len(run) > 0; count++ {
		if len(run) < prefix+valueHeader {
			return 0, false
		}
		header := binary.LittleEndian.Uint32(run[prefix:])
		size := uint64(header&^membersFlag) + uint64(prefix+valueHeader)
		if size > uint64(len(run)) || header&membersFlag != 0 && header != membersFlag|8 {
			return 0, false
		}
		run = run[size:]
	}
	return count, true
}
