package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// terminalRows is what a terminal shows of a table.
const terminalRows = 60

// WriteText prints each scenario's tables and findings.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, s := range r.sections {
		fmt.Fprintf(&b, "== %s (%s)\n", s.Name, strings.ToLower(s.Origin))
		if s.Question != "" {
			fmt.Fprintln(&b, s.Question)
		}
		if s.Given != "" {
			fmt.Fprintln(&b, s.Given)
		}
		for _, t := range s.Tables {
			fmt.Fprintf(&b, "\n%s:\n", t.Title)
			t.writeText(&b)
		}
		b.WriteString("\n")
		for _, sentence := range slices.Concat(s.Findings, s.Notes, []string{s.Safety}) {
			if sentence != "" {
				fmt.Fprintf(&b, "- %s\n", sentence)
			}
		}
		b.WriteString("\n")
	}
	// Saved results may come from anywhere, and must not steer the terminal.
	_, err := io.WriteString(w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, b.String()))
	return err
}

func (t *table) writeText(b *strings.Builder) {
	columns, shown := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0), min(len(t.Rows), terminalRows)
	for _, row := range append([][]string{t.Header}, t.Rows[:shown]...) {
		_, _ = fmt.Fprintln(columns, "  "+strings.Join(row, "\t")) // a Builder takes everything
	}
	_ = columns.Flush()
	if more := len(t.Rows) - shown + t.Omitted; more > 0 {
		fmt.Fprintf(b, "  and %d more rows; runs.csv has every trial\n", more)
	}
}
