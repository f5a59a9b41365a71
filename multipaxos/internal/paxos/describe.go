package paxos

import "fmt"

// Describe puts a message into a few words.
func Describe(msg []byte) string {
	f, err := ParseMessage(msg)
	if err != nil {
		return err.Error()
	}
	name, detail := f.describe()
	if f.Ballot() == 0 {
		return name + detail
	}
	return fmt.Sprintf("%s b%v%s", name, f.Ballot(), detail)
}

func (f Frame) describe() (name, detail string) {
	switch f.Type() {
	case TypeProbe:
		return "Probe", ""
	case TypeProbeReply:
		return "ProbeOK", ""
	case TypePrepare:
		return "Prepare", fmt.Sprintf(" from slot %d", f.Prepare().First)
	case TypePromise:
		return "Promise", describeVotes(f.Promise())
	case TypeReject:
		return "Reject", fmt.Sprintf(" promised b%v", f.Reject().Promised)
	case TypeAccept:
		return "Accept", describeRun(f.Accept().First, f.Accept().Values)
	case TypeAccepted:
		return "Accepted", describeSlots(f.Accepted().First, f.Accepted().Last)
	case TypeCommit:
		return "Commit", fmt.Sprintf(" slot %d", f.Commit().Chosen)
	case TypeHeartbeat:
		return "Heartbeat", fmt.Sprintf(" chosen %d", f.Heartbeat().Chosen)
	case TypeHeartbeatReply:
		return "HeartbeatOK", ""
	case TypeFetch:
		return "Fetch", fmt.Sprintf(" from slot %d", f.Fetch().First)
	case TypeLearn:
		return "Learn", describeRun(f.Learn().First, f.Learn().Values)
	case TypeSnapshot:
		return "Snapshot", fmt.Sprintf(" through slot %d", f.Snapshot().Index)
	default:
		return "Takeover", ""
	}
}

func describeVotes(m Promise) string {
	var highest Ballot
	slot := m.First
	for votes := m.Votes; len(votes) > 0; slot++ {
		var ballot Ballot
		ballot, _, votes = votes.Next()
		highest = max(highest, ballot)
	}
	if highest == 0 {
		return " no votes"
	}
	return fmt.Sprintf(" voted b%v%s", highest, describeSlots(m.First, slot-1))
}

func describeRun(first uint64, values Values) string {
	count, _ := countValues(values, 0)
	return describeSlots(first, first+count-1)
}

func describeSlots(first, last uint64) string {
	switch {
	case last < first:
		return " no slot"
	case last == first:
		return fmt.Sprintf(" slot %d", first)
	default:
		return fmt.Sprintf(" slots %d-%d", first, last)
	}
}
