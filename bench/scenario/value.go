package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is bad input. It says where, and what to do about it.
type Error struct {
	Place
	Key, Problem string
}

func (e *Error) Error() string {
	parts := []string{e.String(), e.Key, e.Problem}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// Place is a file and a line in it, or a flag.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

type form uint8

const (
	scalar form = iota
	list
	mapping
)

// value is a piece of YAML that remembers where it came from. It is never changed once built.
type value struct {
	Place
	// key is the path to it, for errors. dir is what file names in it are relative to.
	key, dir string
	form     form
	text     string
	// A mapping has a name for each item.
	names []string
	items []value
}

func (v value) errorf(format string, args ...any) error {
	return &Error{v.Place, v.key, fmt.Sprintf(format, args...)}
}

// wants is the error for a value of the wrong sort.
func (v value) wants(what string) error {
	if v.form == scalar && v.text == "" {
		return v.errorf("the value is missing; write %s", what)
	}
	return v.errorf("%.60s is not valid; write %s", v.String(), what)
}

// word returns a scalar's text without regard to case, and "" for anything else.
func (v value) word() string { return strings.ToLower(v.text) }

// asList takes a lone value as a list of one.
func (v value) asList() []value {
	switch {
	case v.form == list:
		return v.items
	case v.form == scalar && v.text == "":
		return nil
	}
	return []value{v}
}

// fields returns the items of a mapping that may only have the given names.
func (v value) fields(example string, allowed ...string) (map[string]value, error) {
	if v.form != mapping {
		return nil, v.wants(example)
	}
	fields := map[string]value{}
	for i, name := range v.names {
		name = normalize(name)
		if !slices.Contains(allowed, name) {
			return nil, v.items[i].errorf("unknown key; %s", suggest(name, allowed))
		}
		if _, twice := fields[name]; twice {
			return nil, v.items[i].errorf("given twice; remove one")
		}
		fields[name] = v.items[i]
	}
	return fields, nil
}

// normalize forgives the case of a key, and a hyphen for an underscore.
func normalize(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

// suggest names the known word that is nearest to a wrong one.
func suggest(wrong string, known []string) string {
	wrong = wrong[:min(len(wrong), 100)]
	distance := func(word string) int {
		if strings.HasSuffix(word, "."+wrong) {
			return 0
		}
		return levenshtein.ComputeDistance(wrong, word)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(wrong)/3) && len(known) <= 24 {
		return "use one of " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %s?", nearest)
}

var plainScalar = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./%+\- ()]*$`)

func quote(text string) string {
	if plainScalar.MatchString(text) && !strings.HasSuffix(text, " ") && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// String returns the value as one line of YAML.
func (v value) String() string {
	if v.form == scalar {
		return quote(v.text)
	}
	parts := make([]string, len(v.items))
	for i, item := range v.items {
		if parts[i] = item.String(); v.form == mapping {
			parts[i] = quote(v.names[i]) + ": " + parts[i]
		}
	}
	if v.form == mapping {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// typed returns the value as its author would recognise it.
func (v value) typed() string {
	if v.form == scalar {
		return v.text
	}
	return v.String()
}

// read parses a field into target, if it is there.
func read[T any](fields map[string]value, name string, parse parseFunc[T], target *T) (err error) {
	if v, ok := fields[name]; ok {
		*target, err = parse(v)
	}
	return err
}

func optional[T any](parse parseFunc[T]) parseFunc[*T] {
	return func(v value) (*T, error) {
		parsed, err := parse(v)
		return &parsed, err
	}
}
