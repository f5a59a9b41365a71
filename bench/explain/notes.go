package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/election"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// markSilences adds a note for each long wait, which takes no more room in a diagram than a short one.
func markSilences(events []trace.Event, timing election.Config) (marked []trace.Event) {
	for i, e := range events {
		if gap := e.At - events[max(0, i-1)].At; gap > max(timing.Timeout/4, 2*timing.Heartbeat) {
			text := fmt.Sprintf("%v pass", gap.Round(100*time.Microsecond))
			if standsAt(events[i:], e.Node) {
				text += fmt.Sprintf(", until node %d's election timer, of %v to %v, runs out", e.Node, timing.Timeout, timing.Timeout+timing.Spread)
			}
			marked = append(marked, trace.Event{At: e.At, Sort: trace.Note, Text: text})
		}
		marked = append(marked, e)
	}
	return marked
}

// standsAt reports whether the first thing that happens is a node's campaign. Its requests leave
// before its role is reported.
func standsAt(events []trace.Event, node replog.ID) bool {
	at := slices.IndexFunc(events, func(e trace.Event) bool { return e.Node != node || e.Sort == trace.Role })
	return at >= 0 && events[at].Node == node && events[at].Text == replog.Candidate.String()
}

// conclusion says how a run failed, or what its failover was made of.
func conclusion(o trial.Outcome) string {
	if o.Violation != "" {
		return "the run ends in a safety violation: " + o.Violation
	}
	var parts []string
	for _, phase := range trial.Phases {
		if column, _ := trial.FindColumn(phase); o.Metrics[phase] >= 0.05 {
			parts = append(parts, fmt.Sprintf("%s %.1f", column.Title, o.Metrics[phase]))
		}
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("longest outage %.1f ms: %s", o.Metrics["downtime_ms"], strings.Join(parts, ", "))
}
