package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

// faultOptions lists what each kind of fault takes, besides at and every.
var faultOptions = map[netem.FaultKind][]string{
	netem.Crash:     {"for"},
	netem.Pause:     {"for"},
	netem.Stall:     {"for"},
	netem.Isolate:   {"for", "oneway"},
	netem.Partition: {"for"},
	netem.Cut:       {"for", "oneway"},
	netem.Drop:      {"for", "from", "to"},
	netem.Set:       {"for", "node", "link", "oneway"},
	netem.Transfer:  {},
	netem.Replace:   {},
}

var namedPicks = map[string]netem.Pick{
	"leader": netem.PickLeader, "follower": netem.PickFollower, "random": netem.PickRandom, "all": netem.PickAll, "writer": netem.PickWriter,
}

func (r *resolver) readFaults() (err error) {
	listed, _ := r.stated.get("faults")
	r.changes = map[int]change{}
	for _, v := range listed.asList() {
		fault, err := r.readFault(v)
		if err != nil {
			return err
		}
		r.Faults = append(r.Faults, fault)
	}
	return nil
}

// faultKind finds the one field that names a kind.
func faultKind(v value) (netem.FaultKind, error) {
	var kinds, found []string
	for _, kind := range slices.Sorted(maps.Keys(faultOptions)) {
		kinds = append(kinds, string(kind))
	}
	fields, err := v.fields("a fault, such as {at: 2s, crash: leader, for: 3s}",
		slices.Concat(kinds, []string{"at", "for", "every", "oneway", "from", "to", "node", "link"})...)
	if err != nil {
		return "", err
	}
	for _, kind := range kinds {
		if _, ok := fields[kind]; ok {
			found = append(found, kind)
		}
	}
	if len(found) != 1 {
		return "", v.errorf("a fault needs exactly one of %s", strings.Join(kinds, ", "))
	}
	return netem.FaultKind(found[0]), nil
}

func (r *resolver) readFault(v value) (f netem.Fault, err error) {
	if f.Kind, err = faultKind(v); err != nil {
		return f, err
	}
	fields, err := v.fields("", append([]string{string(f.Kind), "at", "every"}, faultOptions[f.Kind]...)...)
	when := optional(randomTime)
	err = cmp.Or(err, read(fields, "at", when, &f.At), read(fields, "for", when, &f.For), read(fields, "every", when, &f.Every),
		read(fields, "oneway", boolean, &f.OneWay))
	if err != nil {
		return f, err
	}
	if f.At != nil && f.At.Shape <= netem.Uniform && f.At.A >= r.Duration {
		return f, fields["at"].errorf("the window ends at %v, so this fault would never fire; lower at or raise duration", r.Duration)
	}
	nodes, subject := listOf(r.pick), fields[string(f.Kind)]
	switch f.Kind {
	case netem.Set:
		r.changes[len(r.Faults)], err = r.readChange(fields, &f.Rate)
		return f, err
	case netem.Drop:
		f.Groups = [][]netem.Pick{{netem.PickAll}, {netem.PickAll}}
		err = cmp.Or(read(fields, "drop", messageKind, &f.Message), read(fields, "from", nodes, &f.Groups[0]), read(fields, "to", nodes, &f.Groups[1]))
	case netem.Partition:
		f.Groups, err = r.readPartition(subject)
	case netem.Cut:
		f.Groups, err = r.readCuts(subject)
	default:
		f.Groups = make([][]netem.Pick, 1)
		f.Groups[0], err = nodes(subject)
		if err == nil && f.Kind.Instant() && (len(f.Groups[0]) != 1 || f.Groups[0][0] == netem.PickAll) {
			err = subject.wants("one node")
		}
	}
	if err == nil && (len(f.Groups) == 0 || slices.ContainsFunc(f.Groups, func(g []netem.Pick) bool { return len(g) == 0 })) {
		err = subject.wants("at least one node")
	}
	return f, err
}

func (r *resolver) pick(v value) (netem.Pick, error) {
	if pick, ok := namedPicks[v.word()]; ok {
		return pick, nil
	}
	seat, err := integer(1, r.Nodes)(v)
	if err != nil {
		return 0, v.wants(fmt.Sprintf("a node from 1 to %d, leader, follower, random, writer or all", r.Nodes))
	}
	return netem.Pick(seat), nil
}

func (r *resolver) readPartition(v value) ([][]netem.Pick, error) {
	if !slices.ContainsFunc(v.items, func(item value) bool { return item.form == list }) {
		return nil, v.wants("a list of groups, such as [[1, 2], [3, 4, 5]]")
	}
	groups, err := listOf(listOf(r.pick))(v)
	seats := slices.DeleteFunc(slices.Concat(groups...), func(p netem.Pick) bool { return p < 0 })
	if slices.Sort(seats); len(slices.Compact(seats)) < len(seats) {
		return nil, v.errorf("a node is in two groups; for overlapping sides, use cut")
	}
	return groups, err
}

// readCuts returns the two ends of each pair in turn. An end may be several nodes.
func (r *resolver) readCuts(v value) (ends [][]netem.Pick, err error) {
	pairs := v.asList()
	if len(pairs) == 2 && pairs[0].form == scalar {
		pairs = []value{v}
	}
	for _, pair := range pairs {
		if len(pair.items) != 2 || pair.form != list {
			return nil, pair.wants("pairs of nodes, such as [[1, 2], [1, 3]]")
		}
		both, err := listOf(listOf(r.pick))(pair)
		if err != nil {
			return nil, err
		}
		ends = append(ends, both...)
	}
	return ends, nil
}

func messageKind(v value) (replog.Kind, error) {
	var names []string
	for kind := range replog.KindCount {
		names = append(names, kind.String())
	}
	name, err := oneOf(names...)(v)
	return replog.Kind(slices.Index(names, name)), err
}
