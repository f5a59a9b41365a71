// Package scenario reads scenario files and the files that they name, and resolves them into
// trials. All bad input comes back as an [*Error].
package scenario

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/quorumlab/quorumlab/replog"
)

//go:embed builtin hardware
var embedded embed.FS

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

// Contestant is a protocol under a label, with settings of its own.
type Contestant struct {
	Label    string
	Protocol replog.Protocol
	set      []assignment
}

// Reference is a published distribution of the first Focus column, for each case.
type Reference struct {
	Label       string               `json:"label"`
	Percentiles []float64            `json:"percentiles"`
	Cases       map[string][]float64 `json:"cases"`
}

// Builtins returns the names of the built-in scenarios.
func Builtins() (names []string) {
	entries, _ := embedded.ReadDir("builtin") // it is embedded
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// Builtin returns the YAML of a built-in scenario.
func Builtin(name string) (string, error) {
	data, err := embedded.ReadFile("builtin/" + name + ".yaml")
	if err != nil {
		return "", &Error{Place: Place{File: name}, Problem: "no such built-in scenario; " + suggest(name, Builtins())}
	}
	return string(data), nil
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

func (s *Scenario) set(set string) error {
	name, text, ok := strings.Cut(set, "=")
	if !ok || strings.TrimSpace(name) == "" {
		return &Error{Place{File: "--set"}, set, "write KEY=VALUE, such as batch.size=256"}
	}
	name = normalize(name)
	v, err := parseFlag("--set", name, text)
	if err != nil {
		return err
	}
	if name == caseAxis {
		return s.pinCase(v)
	}
	if name == "protocols" && v.form == scalar {
		v = s.pickContestants(v)
	}
	assignments, err := s.catalog.flatten(name, v)
	if err != nil {
		return err
	}
	if s.document, err = s.document.with(assignments); err != nil {
		return err
	}
	return s.narrowSweep(assignments)
}

// pickContestants reads "a,b" as a list, in which a label stands for that item of the scenario.
func (s *Scenario) pickContestants(names value) value {
	listed, _ := s.document.get("protocols")
	picked := value{Place: names.Place, key: names.key, form: list}
	for name := range strings.SplitSeq(names.text, ",") {
		item := names
		item.text = strings.TrimSpace(name)
		for _, candidate := range listed.asList() {
			if c, err := s.contestant(candidate); err == nil && c.Label == item.text {
				item = candidate
			}
		}
		picked.items = append(picked.items, item)
	}
	return picked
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

func (s *Scenario) readContestants(v value) (contestants []Contestant, err error) {
	if !s.document.has("protocols") {
		for _, p := range s.protocols {
			if !p.Leaderless || len(s.protocols) == 1 {
				contestants = append(contestants, Contestant{Label: p.Name, Protocol: p})
			}
		}
	}
	for _, item := range v.asList() {
		c, err := s.contestant(item)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(contestants, func(other Contestant) bool { return other.Label == c.Label }) {
			return nil, item.errorf("two items are called %s; give one a label, as in {name: %s, label: other}", c.Label, c.Protocol.Name)
		}
		contestants = append(contestants, c)
	}
	if len(contestants) == 0 || len(contestants) > maxContestants {
		return nil, v.errorf("list from 1 to %d protocols", maxContestants)
	}
	return contestants, nil
}

const maxContestants = 32

func (s *Scenario) contestant(v value) (c Contestant, err error) {
	fields := map[string]value{"name": v}
	if v.form != scalar {
		if fields, err = v.fields("a name, or {name: raft, label: tuned, set: {batch.size: 256}}", "name", "label", "set"); err != nil {
			return c, err
		}
	}
	var names []string
	for _, p := range s.protocols {
		names = append(names, p.Name)
	}
	name, named := fields["name"]
	if !named {
		return c, v.errorf("the name is missing; use one of %s", strings.Join(names, ", "))
	}
	if c.Label, err = oneOf(names...)(name); err != nil {
		return c, err
	}
	c.Protocol = s.protocols[slices.Index(names, c.Label)]
	if err = read(fields, "label", label, &c.Label); err != nil {
		return c, err
	}
	c.set, err = s.trialKeys("", fields["set"])
	return c, err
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

func readReference(v value) (*Reference, error) {
	if len(v.asList()) == 0 {
		return nil, nil
	}
	fields, err := v.fields("{label: ..., percentiles: [...], cases: {name: [...]}}", "label", "percentiles", "cases")
	r := &Reference{Label: "reference", Cases: map[string][]float64{}}
	if err = cmp.Or(err, read(fields, "label", label, &r.Label), read(fields, "percentiles", listOf(number), &r.Percentiles)); err != nil {
		return nil, err
	}
	for i, name := range fields["cases"].names {
		item := fields["cases"].items[i]
		if r.Cases[name], err = listOf(number)(item); err != nil {
			return nil, err
		}
		if len(r.Cases[name]) != len(r.Percentiles) {
			return nil, item.errorf("give one value for each of the %d percentiles", len(r.Percentiles))
		}
	}
	return r, nil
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
