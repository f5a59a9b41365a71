package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/quorumlab/quorumlab/bench/scenario"
)

// Load reads a result folder, even one whose run was killed. Without results, the error wraps
// fs.ErrNotExist.
func Load(dir string) (*Set, error) {
	path := filepath.Join(dir, journalFile)
	data, err := os.ReadFile(path)
	var lines []byte
	if err == nil {
		data, lines, _ = bytes.Cut(data, []byte("\n"))
	} else if path = filepath.Join(dir, resultsFile); errors.Is(err, fs.ErrNotExist) {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a result folder: %w", dir, err)
	}
	set, err := decode(data, lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

func decode(data, journal []byte) (*Set, error) {
	// A newer format may not fit these types, and its number is the better thing to report.
	set := &Set{}
	err := json.Unmarshal(data, set)
	if set.Format > Format {
		return nil, fmt.Errorf("it has format %d, and this release reads up to %d; install a newer quorumlab", set.Format, Format)
	}
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	if set.Format < 1 || len(set.Scenarios) == 0 || slices.Contains(set.Scenarios, nil) {
		return nil, errors.New("these are not results of quorumlab")
	}
	for line := range bytes.Lines(journal) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // the kill came in mid-line
		}
		var entry journalLine
		if err := json.Unmarshal(line, &entry); err != nil || entry.Scenario < 0 || entry.Scenario >= len(set.Scenarios) {
			return nil, errors.New("a line of the journal is damaged")
		}
		s := set.Scenarios[entry.Scenario]
		s.Trials = append(s.Trials, entry.Trial)
	}
	for _, s := range set.Scenarios {
		if !s.consistent() {
			return nil, fmt.Errorf("the file is damaged: the trials of %s do not fit its sweep", s.Name)
		}
		s.Sort()
	}
	return set, nil
}

func (s *Scenario) consistent() bool {
	points := 1
	for _, axis := range s.Axes {
		if points *= len(axis.Values); points == 0 || points > scenario.MaxPoints {
			return false
		}
	}
	for _, pair := range s.Pairs {
		if min(pair[0], pair[1]) < 0 || max(pair[0], pair[1]) >= len(s.Protocols) {
			return false
		}
	}
	return len(s.Protocols) > 0 && len(s.Focus) > 0 && !slices.ContainsFunc(s.Trials, func(t Trial) bool {
		return t.Point < 0 || t.Point >= points || t.Protocol < 0 || t.Protocol >= len(s.Protocols) ||
			t.Timeline != nil && len(t.Timeline.Replies) != len(t.Timeline.Slowest)
	})
}
