package paxos

import (
	"bytes"

	"github.com/quorumlab/quorumlab/replog"
)

// IsChosen reports whether the value of a slot is known to be chosen.
func (a *Acceptor) IsChosen(index uint64) bool {
	return index <= a.Chosen || index <= a.Log.Last() && a.Log.At(index).Learned
}

// ChooseNext extends the chosen prefix by one slot, whose value is in the log.
func (a *Acceptor) ChooseNext() {
	a.Chosen++
	if slot := a.Log.At(a.Chosen); slot.Value.ChangesMembers() {
		a.changeMembers(slot)
	}
}

func (a *Acceptor) changeMembers(slot *Slot) {
	a.Members = Members{Voters: slot.Value.voters(), Former: a.Members.Voters}
	// The old member is switched off on the strength of this, so a crash must not undo it.
	slot.Seq = a.Out.Write(fill(a.Out.Alloc(headerSize(1)), recordChosen, a.Chosen), true)
}

// MarkLearned records that the value in the log at an open slot is chosen.
func (a *Acceptor) MarkLearned(index uint64) {
	a.Log.At(index).Learned = true
	a.chooseLearned()
}

func (a *Acceptor) chooseLearned() {
	for a.IsChosen(a.Chosen + 1) {
		a.ChooseNext()
	}
}

// Learn stores the chosen values of a Learn frame.
func (a *Acceptor) Learn(f Frame) {
	if m := f.Learn(); len(m.Values) > 0 && a.Log.InReach(m.First) {
		record := Frame(a.Out.Alloc(len(f)))
		copy(record, f)
		// On disk the ballot gives way to the chosen prefix, so that recovery leaves no gap before these.
		record.setWord(0, a.Chosen)
		a.storeLearned(m, a.Out.Write(record, true))
	}
}

func (a *Acceptor) storeLearned(m Learn, seq uint64) {
	for index, values := m.First, m.Values; len(values) > 0; index++ {
		var value Value
		value, values = values.Next()
		if !a.IsChosen(index) {
			slot := a.Log.Put(index, value)
			slot.Seq, slot.Learned = seq, true
		}
	}
	a.chooseLearned()
}

// Serve answers a Fetch with up to pages messages of pageBytes, or with the snapshot if the
// log no longer reaches back. With nothing to send, it sends an empty answer.
func (a *Acceptor) Serve(to replog.ID, m Fetch, pageBytes, pages int) {
	if m.First <= a.Log.Base() {
		a.Out.Send(to, replog.Snapshot, a.Snapshot.Encode(m.Ballot))
		return
	}
	last := a.Chosen
	if m.First > last && a.IsChosen(m.First) {
		last = m.First
	}
	for first, final := m.First, false; !final; pages-- {
		end, size := first-1, 0
		if first <= last {
			end, size = a.Log.Span(first, last, pageBytes)
		}
		final = end >= last || pages == 1
		a.Out.Send(to, replog.Fetch, fill(a.Log.encodeRun(&a.Out, first, end, size), TypeLearn, uint64(m.Ballot), first, bit(final)))
		first = end + 1
	}
}

// Install adopts a peer's snapshot if it is ahead. Later slots keep their votes.
func (a *Acceptor) Install(s Snapshot) {
	if s.Index <= a.Chosen {
		return
	}
	s.State = bytes.Clone(s.State)
	a.restore(s)
	a.installSeq = a.checkpoint(true)
	a.chooseLearned()
}

func (a *Acceptor) restore(s Snapshot) {
	a.Snapshot, a.Chosen, a.Members, a.installing = s, s.Index, s.Members, s.Index > 0
	a.Log.trim(s.Index)
}

// Compact implements replog.Replica.
func (a *Acceptor) Compact(index, trim uint64, state []byte) {
	if index <= a.Snapshot.Index {
		return
	}
	a.Snapshot = Snapshot{Index: index, Members: a.AppliedMembers, State: state}
	a.checkpoint(false)
	a.Log.trim(trim)
}

// Deliver hands over what is chosen and durable here, in order.
func (a *Acceptor) Deliver() {
	if a.Applied < a.Chosen {
		a.deliver()
	}
}

func (a *Acceptor) deliver() {
	out := a.Out.Pending()
	if a.installing {
		if !a.Out.IsDurable(a.installSeq) {
			return
		}
		out.Snapshot = &replog.Entry{Index: a.Snapshot.Index, Data: a.Snapshot.State}
		a.Applied, a.AppliedMembers, a.installing = a.Snapshot.Index, a.Snapshot.Members, false
	}
	for a.Applied < a.Chosen {
		slot := a.Log.At(a.Applied + 1)
		if !a.Out.IsDurable(slot.Seq) {
			return
		}
		a.Applied++
		data := slot.Value[valueHeader:]
		if slot.Value.ChangesMembers() {
			a.AppliedMembers, data = Members{Voters: slot.Value.voters(), Former: a.AppliedMembers.Voters}, nil
		}
		out.Committed = append(out.Committed, replog.Entry{Index: a.Applied, Data: data})
	}
}

// Holds reports whether the log has value at index.
func (a *Acceptor) Holds(index uint64, value Value) bool {
	return index > a.Log.Base() && index <= a.Log.Last() && bytes.Equal(a.Log.At(index).Value, value)
}
