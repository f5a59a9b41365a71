package scenario

import (
	"cmp"
	"slices"
	"strings"
)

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
	return s.overrule(assignments)
}

// editSweep replaces each axis by what edit returns, and drops it if that is nothing.
func (s *Scenario) editSweep(edit func(name string, values value) (value, bool)) (err error) {
	old, _ := s.document.get("sweep")
	if old.form != mapping {
		return nil
	}
	old = s.catalog.dotted("", old)
	sweep := old
	sweep.names, sweep.items = nil, nil
	for i, name := range old.names {
		if values, keep := edit(name, old.items[i]); keep {
			sweep.names, sweep.items = append(sweep.names, name), append(sweep.items, values)
		}
	}
	s.document, err = s.document.with([]assignment{{key: s.catalog.byName["sweep"], value: sweep}})
	return err
}

// overrule makes a flag win over the sweep and the contestants' own settings, which would
// otherwise undo it in silence.
func (s *Scenario) overrule(assignments []assignment) error {
	for _, a := range assignments {
		flagged, swept := a.name(), false
		err := s.editSweep(func(name string, values value) (value, bool) {
			switch name {
			case flagged:
				swept = true
				return value{Place: a.Place, key: name, form: list, items: []value{a.value}}, true
			case "cases":
				return values.mapItems(func(_ int, settings value) value { return s.without(settings, flagged) }), true
			}
			return values, !slices.Contains(rivals[flagged], name)
		})
		// To pick a point of the sweep must not change what runs there.
		if err == nil && !swept {
			err = s.overruleContestants(flagged)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Scenario) overruleContestants(key string) (err error) {
	listed, ok := s.document.get("protocols")
	if !ok || listed.form == scalar {
		return nil
	}
	listed = value{Place: listed.Place, key: listed.key, form: list, items: listed.asList()}
	listed = listed.mapItems(func(_ int, item value) value {
		return item.mapItems(func(i int, field value) value {
			if item.form == mapping && normalize(item.names[i]) == "set" {
				return s.without(field, key)
			}
			return field
		})
	})
	s.document, err = s.document.with([]assignment{{key: s.catalog.byName["protocols"], value: listed}})
	return err
}

// without returns settings less a key and its rivals.
func (s *Scenario) without(settings value, key string) value {
	if settings.form != mapping {
		return settings
	}
	return s.catalog.dotted("", settings).without(key)
}

func (s *Scenario) pinCase(name value) error {
	problem := name.errorf("the scenario has no sweep.cases")
	err := s.editSweep(func(axis string, cases value) (value, bool) {
		if axis != "cases" || len(cases.names) == 0 {
			return cases, true
		}
		if at := slices.Index(cases.names, name.text); at >= 0 {
			cases.names, cases.items, problem = cases.names[at:at+1], cases.items[at:at+1], nil
		} else {
			problem = name.wants("one of " + strings.Join(cases.names, ", "))
		}
		return cases, true
	})
	return cmp.Or(err, problem)
}
