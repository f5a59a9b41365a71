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
	// To pick a point of the sweep must not change what runs there.
	if picked, err := s.narrow(name, v); picked || err != nil {
		return err
	}
	for _, a := range assignments {
		if err := s.overrule(a); err != nil {
			return err
		}
	}
	return nil
}

// editSweep replaces each axis by what edit returns, and drops it if that is nothing.
func (s *Scenario) editSweep(edit func(name string, values value) (value, bool)) error {
	return s.edit("sweep", func(old value) value {
		if old.form != mapping {
			return old
		}
		old = s.catalog.dotted("", old)
		sweep := old
		sweep.names, sweep.items = nil, nil
		for i, name := range old.names {
			if values, keep := edit(name, old.items[i]); keep {
				sweep.names, sweep.items = append(sweep.names, name), append(sweep.items, values)
			}
		}
		return sweep
	})
}

// narrow leaves a swept key one value, and reports whether the sweep had that one.
func (s *Scenario) narrow(key string, to value) (picked bool, err error) {
	err = s.editSweep(func(name string, values value) (value, bool) {
		if name != key {
			return values, true
		}
		picked = slices.ContainsFunc(values.asList(), func(v value) bool { return v.typed() == to.typed() })
		return value{Place: to.Place, key: name, form: list, items: []value{to}}, true
	})
	return picked, err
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
