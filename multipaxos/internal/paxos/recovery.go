package paxos

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/quorumlab/quorumlab/replog"
)

// slotPrefix is what precedes each value in a checkpoint: the promise, whether the value is
// learned, and the accepted ballot.
const slotPrefix = 8 + 1 + 8

// checkpoint writes all durable state as one record: a header, the slots, and the snapshot.
func (a *Acceptor) checkpoint(sync bool) uint64 {
	s := &a.Snapshot
	size := headerSize(7)
	for index := s.Index + 1; index <= a.Log.Last(); index++ {
		size += slotPrefix + max(valueHeader, len(a.Log.At(index).Value))
	}
	record := fill(make([]byte, headerSize(7), size), recordCheckpoint,
		uint64(a.Promised), s.Index, a.Chosen, a.Reserved, uint64(s.Members.Voters), uint64(s.Members.Former), uint64(len(s.State)))
	for index := s.Index + 1; index <= a.Log.Last(); index++ {
		slot := a.Log.At(index)
		record = binary.LittleEndian.AppendUint64(record, uint64(slot.Promised))
		record = appendVote(append(record, byte(bit(slot.Learned))), slot)
	}
	return a.Out.Checkpoint(record, s.State, sync)
}

// Recover sets up a new acceptor from the records that survived.
func (a *Acceptor) Recover(founders replog.Set, records [][]byte) error {
	*a = Acceptor{Members: Members{Voters: founders}, AppliedMembers: Members{Voters: founders}}
	for i, record := range records {
		if f := Frame(record); !f.valid() || !a.replay(f) {
			return fmt.Errorf("record %d: %w", i+1, malformed("record", record))
		}
	}
	return nil
}

func (a *Acceptor) replay(f Frame) bool {
	switch f.Type() {
	case recordPromise:
		return a.replayPromise(f.Ballot(), f.word(1))
	case recordReserve:
		a.Reserved = f.word(0)
		return true
	case recordChosen:
		return a.replayChosen(f.word(0))
	case recordCheckpoint:
		return a.replayCheckpoint(f)
	case TypeAccept:
		if !a.Log.InReach(f.Accept().First) {
			return false
		}
		a.store(f.Accept(), 0)
		return a.replayChosen(f.Accept().Chosen)
	case TypeLearn:
		if !a.Log.InReach(f.Learn().First) || !a.replayChosen(f.word(0)) {
			return false
		}
		a.storeLearned(f.Learn(), 0)
		return true
	default:
		return false
	}
}

func (a *Acceptor) replayPromise(ballot Ballot, index uint64) bool {
	switch {
	case index == 0:
		a.Promised = ballot
	case !a.Log.InReach(index):
		return false
	case index > a.Chosen:
		a.Log.Reach(index).Promised = ballot
	}
	return true
}

func (a *Acceptor) replayChosen(through uint64) bool {
	for a.Chosen < through {
		if a.Chosen == a.Log.Last() || a.Log.At(a.Chosen+1).Value == nil {
			return false
		}
		a.ChooseNext()
	}
	a.chooseLearned()
	return true
}

func (a *Acceptor) replayCheckpoint(f Frame) bool {
	body, stateSize := f[headerSize(7):], f.word(6)
	if stateSize > uint64(len(body)) {
		return false
	}
	slots := []byte(body[:uint64(len(body))-stateSize])
	if _, ok := countValues(slots, slotPrefix); !ok {
		return false
	}
	a.Log, a.Promised, a.Reserved = Log{}, f.Ballot(), f.word(3)
	a.restore(Snapshot{f.word(1), Members{replog.Set(f.word(4)), replog.Set(f.word(5))}, bytes.Clone(body[len(slots):])})
	for index := a.Chosen + 1; len(slots) > 0; index++ {
		promised, learned := Ballot(binary.LittleEndian.Uint64(slots)), slots[8] != 0
		accepted, value, rest := Votes(slots[9:]).Next()
		if accepted != 0 || learned {
			a.Log.Put(index, value)
		}
		slot := a.Log.Reach(index)
		slot.Promised, slot.Accepted, slot.Learned = promised, accepted, learned
		slots = rest
	}
	return a.replayChosen(f.word(2))
}
