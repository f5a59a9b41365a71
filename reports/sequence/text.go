// Package sequence draws traces as message sequence diagrams, side by side.
//
// Each event has a row, in the order of sending, so that a stretch of microseconds and a silence
// of seconds can both be read.
package sequence

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// lanes returns the nodes that appear in a trace, in order.
func lanes(t trace.Trace) []replog.ID {
	var nodes replog.Set
	for _, e := range t.Events {
		nodes = nodes.With(e.Node).With(e.To)
	}
	return slices.Collect(nodes.Without(replog.None).All())
}

func timestamp(t trace.Trace, e trace.Event) string {
	if !t.Timed {
		return ""
	}
	return fmt.Sprintf("%.3f ms", float64(e.At)/1e6)
}

func caption(e trace.Event) string {
	text := e.Text
	if e.Repeats > 0 {
		text += fmt.Sprintf(" (and %d more)", e.Repeats)
	}
	if e.Took > 0 {
		text += ", " + e.Took.Round(time.Microsecond).String()
	}
	if e.Sort == trace.Lost {
		text += ", lost"
	}
	return text
}

// WriteText draws the traces with characters, one after the other.
func WriteText(w io.Writer, traces []trace.Trace) error {
	const laneWidth = 6
	var b strings.Builder
	for _, t := range traces {
		nodes, margin := lanes(t), 0
		var header strings.Builder
		for _, id := range nodes {
			fmt.Fprintf(&header, "n%-*d", laneWidth-1, id)
		}
		if t.Timed {
			margin = 13
		}
		fmt.Fprintf(&b, "%s\n\n%*s  %s\n", t.Title, margin, "", strings.TrimSpace(header.String()))
		for _, e := range t.Events {
			row := []byte(strings.Repeat("|"+strings.Repeat(" ", laneWidth-1), len(nodes)))
			from, to := laneWidth*slices.Index(nodes, e.Node), laneWidth*slices.Index(nodes, e.To)
			switch e.Sort {
			case trace.Note:
				row = []byte("== ")
			case trace.Local:
				row[from] = '.'
			case trace.Role:
				row[from] = '#'
			default:
				drawArrow(row, from, to, e.Sort == trace.Lost)
			}
			fmt.Fprintf(&b, "%*s  %s%s\n", margin, timestamp(t, e), row, caption(e))
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func drawArrow(row []byte, from, to int, lost bool) {
	for i := min(from, to); i <= max(from, to); i++ {
		row[i] = '-'
	}
	switch row[from] = 'o'; {
	case lost:
		row[to] = 'x'
	case to > from:
		row[to] = '>'
	default:
		row[to] = '<'
	}
}
