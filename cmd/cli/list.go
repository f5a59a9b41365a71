package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/quorumlab/quorumlab/bench/explain"
	"github.com/quorumlab/quorumlab/bench/scenario"
)

type listCommand struct {
	Name string `arg:"" optional:"" help:"A built-in scenario to print, or 'keys' for all that a scenario can set."`
}

func (listCommand) Help() string {
	return `Examples:

  quorumlab list
  quorumlab list keys
  quorumlab list leader-loss > mine.yaml`
}

func textbookCase(name string) (explain.Case, bool) {
	cases := explain.Textbook()
	if at := slices.IndexFunc(cases, func(c explain.Case) bool { return c.Name == name }); at >= 0 {
		return cases[at], true
	}
	return explain.Case{}, false
}

func (c listCommand) Run(s *session) error {
	if c.Name == "keys" {
		for _, key := range scenario.Keys(s.protocols) {
			s.print("%s\n    %s", strings.TrimSuffix(key.Name+": "+key.Default, ": "), key.Doc)
		}
		return nil
	}
	if c.Name != "" {
		text, err := scenario.Builtin(c.Name)
		if script, ok := textbookCase(c.Name); ok {
			text, err = script.Script, nil
		}
		if err == nil {
			_, err = io.WriteString(s.Out, text)
		}
		return err
	}
	var lines strings.Builder
	for _, name := range scenario.Builtins() {
		// Each opens with its question. To parse it would need the protocols that it names.
		text, _ := scenario.Builtin(name)
		first, _, _ := strings.Cut(text, "\n")
		fmt.Fprintf(&lines, "%s\t%s\n", name, strings.TrimPrefix(first, "question: "))
	}
	lines.WriteString("\nTextbook cases, for quorumlab explain:\n")
	for _, script := range explain.Textbook() {
		fmt.Fprintf(&lines, "  %s\t%s\n", script.Name, script.Title)
	}
	columns := tabwriter.NewWriter(s.Out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(columns, lines.String())
	return cmp.Or(err, columns.Flush())
}
