package scenario

import (
	"maps"
	"strings"
)

// Entrant is a contestant with further settings of the form KEY=VALUE.
type Entrant struct {
	Contestant
	Sets []string
}

// Fix returns one point of the sweep as a scenario of its own, for the entrants, without a search.
func (s *Scenario) Fix(point int, entrants ...Entrant) (*Scenario, error) {
	fixed := *s
	d, err := s.at(point, Contestant{})
	if err != nil {
		return nil, err
	}
	protocols := value{key: "protocols", form: list}
	for _, e := range entrants {
		item, err := s.entrantValue(e)
		if err != nil {
			return nil, err
		}
		protocols.items = append(protocols.items, item)
	}
	fixed.document = document{maps.Clone(d.entries), d.layers}
	delete(fixed.document.entries, "sweep")
	delete(fixed.document.entries, "tune")
	fixed.document.entries["protocols"] = entry{protocols, d.layers}
	return &fixed, fixed.readOutline()
}

func (s *Scenario) entrantValue(e Entrant) (value, error) {
	set := value{form: mapping}
	add := func(name string, v value) {
		set = set.without(name)
		set.names, set.items = append(set.names, name), append(set.items, v)
	}
	for _, a := range e.set {
		add(a.name(), a.value)
	}
	tune, _ := s.document.get("tune")
	for _, pair := range e.Sets {
		name, text, _ := strings.Cut(pair, "=")
		v, err := parseFlag(tune.Place.String(), name, text)
		if err != nil {
			return v, err
		}
		v.dir = tune.dir
		add(name, v)
	}
	return value{form: mapping, names: []string{"name", "label", "set"}, items: []value{{text: e.Protocol.Name}, {text: e.Label}, set}}, nil
}
