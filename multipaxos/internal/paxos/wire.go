package paxos

import (
	"encoding/binary"
	"fmt"

	"github.com/quorumlab/quorumlab/replog"
)

// Type is the first byte of a message or a disk record.
type Type uint8

// The message types, then those that exist only on disk. Accept and Learn are both.
const (
	TypeProbe Type = iota
	TypeProbeReply
	TypePrepare
	TypePromise
	TypeReject
	TypeAccept
	TypeAccepted
	TypeCommit
	TypeHeartbeat
	TypeHeartbeatReply
	TypeFetch
	TypeLearn
	TypeSnapshot
	TypeTakeover
	recordPromise
	recordChosen
	recordReserve
	recordCheckpoint
	typeCount
)

// bodyShape is what follows a frame's words.
type bodyShape uint8

const (
	noBody bodyShape = iota
	valuesBody
	votesBody
	opaqueBody
)

var layouts = [typeCount]struct {
	words uint8
	body  bodyShape
}{
	TypeProbe:          {1, noBody},
	TypeProbeReply:     {1, noBody},
	TypePrepare:        {3, noBody},
	TypePromise:        {4, votesBody},
	TypeReject:         {3, noBody},
	TypeAccept:         {3, valuesBody},
	TypeAccepted:       {4, noBody},
	TypeCommit:         {2, noBody},
	TypeHeartbeat:      {4, noBody},
	TypeHeartbeatReply: {5, noBody},
	TypeFetch:          {2, noBody},
	TypeLearn:          {3, valuesBody},
	TypeSnapshot:       {4, opaqueBody},
	TypeTakeover:       {2, noBody},
	recordPromise:      {2, noBody},
	recordChosen:       {1, noBody},
	recordReserve:      {1, noBody},
	recordCheckpoint:   {7, opaqueBody},
}

// Frame is a type, fixed-width words and perhaps a body. The first word of a message is a ballot.
type Frame []byte

// maxIndex keeps sums of slot numbers from overflowing.
const maxIndex = 1 << 62

// ParseMessage checks bytes from a peer, so that the accessors cannot fail.
func ParseMessage(data []byte) (Frame, error) {
	if f := Frame(data); f.valid() && f.Type() < recordPromise {
		return f, nil
	}
	return nil, malformed("message", data)
}

func malformed(what string, data []byte) error {
	return fmt.Errorf("%w: not a Paxos %s (%d bytes)", replog.ErrMalformed, what, len(data))
}

func (f Frame) valid() bool {
	if len(f) < 9 || f.Type() >= typeCount {
		return false
	}
	layout := layouts[f.Type()]
	header := headerSize(int(layout.words))
	if len(f) < header || f.word(0) >= maxIndex || layout.words > 1 && f.word(1) >= maxIndex {
		return false
	}
	ok := true
	switch layout.body {
	case noBody:
		ok = len(f) == header
	case valuesBody:
		_, ok = countValues(f[header:], 0)
	case votesBody:
		_, ok = countValues(f[header:], 8)
	case opaqueBody:
	}
	return ok
}

func headerSize(words int) int { return 1 + 8*words }

// Type returns the frame's type.
func (f Frame) Type() Type { return Type(f[0]) }

// Ballot returns the ballot that a message belongs to.
func (f Frame) Ballot() Ballot { return Ballot(f.word(0)) }

func (f Frame) word(i int) uint64       { return binary.LittleEndian.Uint64(f[1+8*i:]) }
func (f Frame) setWord(i int, w uint64) { binary.LittleEndian.PutUint64(f[1+8*i:], w) }

// fill writes a header at the start of room.
func fill(room []byte, t Type, words ...uint64) Frame {
	room[0] = byte(t)
	for i, w := range words {
		Frame(room).setWord(i, w)
	}
	return room
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
