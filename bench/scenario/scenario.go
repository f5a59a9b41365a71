// Package scenario reads scenario files and the files that they name, and resolves them into
// trials. All bad input comes back as an [*Error].
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/quorumlab/quorumlab/replog"
)

// Scenario is a question for the lab. It is immutable, and safe for concurrent use.
type Scenario struct {
	// Name labels results. Source is the file or built-in name, and Sets the changes made to it.
	Name, Source string
	Sets         []string
	Question     string
	// Focus names the columns that matter most. It may be empty.
	Focus       []string
	Contestants []Contestant
	// Axes span the sweep. The last one varies fastest.
	Axes      []Axis
	Reference *Reference

	protocols []replog.Protocol
	catalog   *catalog
	document  document
	files     *files
}

// Load reads a file or a built-in scenario, and applies changes of the form KEY=VALUE.
func Load(source string, protocols []replog.Protocol, sets ...string) (*Scenario, error) {
	text, err := readText(source, maxScenarioBytes)
	if builtin, unknown := Builtin(source); err != nil && unknown == nil {
		text = builtin
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{Place: Place{File: source}, Problem: "no such file or built-in scenario; " + suggest(source, Builtins())}
	} else if err != nil {
		return nil, &Error{Problem: err.Error()}
	}
	return Parse(source, text, protocols, sets...)
}

// Parse is Load for text that stands for the file source.
func Parse(source, text string, protocols []replog.Protocol, sets ...string) (*Scenario, error) {
	s := &Scenario{Source: source, protocols: protocols, files: &files{}}
	s.Name = strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	root, err := (&reader{file: source, dir: filepath.Dir(source)}).parse(text, "")
	if err != nil {
		return nil, err
	}
	if s.catalog, err = newCatalog(protocols); err != nil {
		return nil, err
	}
	assignments, err := s.catalog.flatten("", root)
	if err != nil {
		return nil, err
	}
	if s.document, err = s.document.with(assignments); err != nil {
		return nil, err
	}
	return s.With(sets...)
}

// With returns the scenario after changes of the form KEY=VALUE. Setting a swept key, or "case",
// narrows the sweep to that value.
func (s *Scenario) With(sets ...string) (*Scenario, error) {
	changed := *s
	changed.Sets = slices.Concat(s.Sets, sets)
	for _, set := range sets {
		if err := changed.set(set); err != nil {
			return nil, err
		}
	}
	if err := changed.readOutline(); err != nil {
		return nil, err
	}
	return &changed, nil
}

// outlineKeys are about the scenario as a whole.
var outlineKeys = []string{"question", "focus", "protocols", "sweep", "tune", "reference"}

func (s *Scenario) readOutline() (err error) {
	get := func(key string) value {
		v, _ := s.document.get(key)
		return v
	}
	if s.Question, err = text(get("question")); err != nil {
		return err
	}
	if s.Focus, err = listOf(column)(get("focus")); err != nil {
		return err
	}
	if s.Contestants, err = s.readContestants(get("protocols")); err != nil {
		return err
	}
	if s.Reference, err = readReference(get("reference")); err != nil {
		return err
	}
	s.Axes, err = s.readSweep(get("sweep"))
	return err
}

// label is text that can stand on one line of any output.
func label(v value) (string, error) {
	if v.form != scalar || v.text == "" || len(v.text) > 200 || strings.ContainsFunc(v.text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return "", v.wants("one short line of text")
	}
	return v.text, nil
}

// trialKeys is flatten for the places that can change a trial but not the scenario's outline.
func (s *Scenario) trialKeys(name string, v value) ([]assignment, error) {
	if name == "" && v.form == mapping {
		// Errors should name the key as it is known, not by its path through a case or a label.
		v.items = slices.Clone(v.items)
		for i := range v.items {
			v.items[i].key = v.names[i]
		}
	}
	assignments, err := s.catalog.flatten(name, v)
	for _, a := range assignments {
		if slices.Contains(outlineKeys, a.key.Name) {
			return nil, a.errorf("this key belongs at the top of the scenario, and cannot vary")
		}
	}
	return assignments, err
}

// YAML returns a file that stands for the scenario, wherever it is put.
func (s *Scenario) YAML() string {
	var b strings.Builder
	for _, k := range s.catalog.keys {
		v, ok := s.document.get(k.Name)
		if !ok {
			continue
		}
		if v = v.mapFiles(k.Name, value.absolutePath); v.form == list && len(v.items) > 0 && v.items[len(v.items)-1].form == mapping {
			fmt.Fprintf(&b, "%s:\n", k.Name)
			for _, item := range v.items {
				fmt.Fprintf(&b, "  - %s\n", item)
			}
		} else {
			fmt.Fprintf(&b, "%s: %s\n", k.Name, v)
		}
	}
	return b.String()
}
