package scenario

import (
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
)

// Contestant is a protocol under a label, with settings of its own.
type Contestant struct {
	Label    string
	Protocol replog.Protocol
	set      []assignment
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
