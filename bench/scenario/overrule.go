package scenario

import (
	"cmp"
	"slices"
	"strings"
)

// overrule makes a flag win over the sweep, the contestants' own settings and the search, any of
// which would otherwise undo it in silence.
func (s *Scenario) overrule(flag assignment) error {
	key := flag.name()
	if slices.Contains(outlineKeys, flag.key.Name) {
		return nil
	}
	_, err := s.narrow(key, flag.value)
	// yield makes a block of settings give way. Their names continue prefix.
	yield := func(prefix string, settings value) value {
		if settings.form != mapping {
			return settings
		}
		if prefix == "" {
			settings = s.catalog.dotted("", settings)
		}
		return settings.without(strings.TrimPrefix(key, prefix)).mapNamed(flag.key.Name, func(whole value) value {
			patched, problem := whole.patched(flag.path, flag.value)
			err = cmp.Or(err, problem)
			return patched
		})
	}
	sweepErr := s.editSweep(func(name string, values value) (value, bool) {
		if name == "cases" || strings.HasPrefix(key, name+".") {
			prefix := strings.TrimPrefix(name+".", "cases.")
			values = values.mapItems(func(_ int, settings value) value { return yield(prefix, settings) })
		}
		return values, !slices.Contains(rivals[key], name)
	})
	own := func(contestant value) value {
		return contestant.mapNamed("set", func(set value) value { return yield("", set) })
	}
	contestantsErr := s.edit("protocols", func(listed value) value {
		return own(listed).mapItems(func(_ int, contestant value) value { return own(contestant) })
	})
	searchErr := s.edit("tune", func(tune value) value {
		return tune.mapNamed("search", func(search value) value { return s.catalog.dotted("", search).without(key) })
	})
	return cmp.Or(err, sweepErr, contestantsErr, searchErr)
}

// edit changes the value of a key, if it has one.
func (s *Scenario) edit(key string, change func(value) value) (err error) {
	if old, ok := s.document.get(key); ok {
		s.document, err = s.document.with([]assignment{{key: s.catalog.byName[key], value: change(old)}})
	}
	return err
}
