package results

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Users' words go into file names, spreadsheets and shells. These keep them text there.

var (
	notInFileName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)
	plainWord     = regexp.MustCompile(`^[\w./%:,+=-]+$`)
)

// FileName returns a name that is safe on any system. Different texts may give the same one.
func FileName(text string) string {
	name := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if name == "" {
		return "unnamed"
	}
	return name[:min(len(name), 80)]
}

// Cell returns text that a spreadsheet will not run as a formula.
func Cell(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err != nil && text != "" && strings.ContainsAny(text[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}

// Shell joins words into a command for a POSIX shell.
func Shell(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// WithSets appends a --set flag to a command's words for each KEY=VALUE.
func WithSets(words, sets []string) []string {
	for _, set := range sets {
		words = append(words, "--set", set)
	}
	return words
}

// Command returns the command that applies verb to the scenario, with further settings.
// It is empty for results that came from no scenario.
func (s *Scenario) Command(verb string, sets ...string) string {
	if s.Source == "" {
		return ""
	}
	if s.Tuned {
		verb, sets = "tune", nil
	}
	words := []string{"quorumlab", verb, s.Source}
	if strings.HasPrefix(s.Source, "-") {
		words[2] = "./" + s.Source
	}
	words = WithSets(words, slices.Concat(s.Sets, sets))
	if s.Mode == Live && verb != "explain" {
		words = append(words, "--live")
	}
	return Shell(words...)
}

// Replay returns the command that applies verb to one trial, with further settings.
func (s *Scenario) Replay(verb string, t Trial, sets ...string) string {
	return s.Command(verb, slices.Concat(s.Pins(t.Point), sets, []string{"seed=" + strconv.FormatUint(t.Seed, 10), "trials=1"})...)
}
