package scenario

import (
	"slices"
	"strings"
)

const (
	// caseAxis is the name of the axis, and the column, that sweep.cases makes.
	caseAxis = "case"
	// MaxPoints bounds a sweep.
	MaxPoints = 100_000
)

// Axis is one dimension of a sweep.
type Axis struct {
	// Key is the swept key, or "case".
	Key string `json:"key"`
	// Values are as typed.
	Values []string `json:"values"`
	sets   [][]assignment
}

// Points counts the combinations of the axes.
func (s *Scenario) Points() int { return CountPoints(s.Axes) }

// CountPoints counts the combinations of any axes.
func CountPoints(axes []Axis) int {
	points := 1
	for _, axis := range axes {
		points *= len(axis.Values)
	}
	return points
}

// Coordinates returns the index of a point's value on each axis.
func Coordinates(axes []Axis, point int) []int {
	at := make([]int, len(axes))
	for i, axis := range slices.Backward(axes) {
		at[i], point = point%len(axis.Values), point/len(axis.Values)
	}
	return at
}

// dotted returns a sweep or a search with one item for each key, however it was nested.
func (c *catalog) dotted(prefix string, v value) value {
	flat := v
	flat.names, flat.items = nil, nil
	for i, item := range v.items {
		name := normalize(join(prefix, v.names[i]))
		isGroup := slices.ContainsFunc(c.keys, func(k Key) bool { return strings.HasPrefix(k.Name, name+".") })
		if item.form == mapping && isGroup {
			inner := c.dotted(name, item)
			flat.names, flat.items = append(flat.names, inner.names...), append(flat.items, inner.items...)
		} else {
			flat.names, flat.items = append(flat.names, name), append(flat.items, item)
		}
	}
	return flat
}

func (s *Scenario) readSweep(v value) (axes []Axis, err error) {
	if v.form != mapping {
		if len(v.asList()) > 0 {
			return nil, v.wants("keys with lists, such as batch.size: [1, 8, 64]")
		}
		return nil, nil
	}
	v = s.catalog.dotted("", v)
	points := 1
	for i, item := range v.items {
		axis, err := s.readAxis(v.names[i], item)
		if err != nil {
			return nil, err
		}
		switch points *= len(axis.Values); {
		case points == 0:
			return nil, item.errorf("there are no values; list some, or remove the key")
		case points > MaxPoints:
			return nil, item.errorf("the sweep has more than 100,000 points; sweep fewer values, or search them with quorumlab tune")
		case slices.ContainsFunc(axes, func(a Axis) bool { return a.Key == axis.Key }):
			return nil, item.errorf("swept twice; remove one")
		case len(slices.Compact(slices.Sorted(slices.Values(axis.Values)))) < len(axis.Values):
			return nil, item.errorf("a value is listed twice; remove one")
		}
		axes = append(axes, axis)
	}
	return axes, nil
}

func (s *Scenario) readAxis(name string, v value) (Axis, error) {
	axis, items := Axis{Key: name}, v.asList()
	if name == "cases" {
		if v.form != mapping {
			return axis, v.wants("names with settings, such as fast: {election.timeout: 12ms}")
		}
		axis.Key, name, items = caseAxis, "", v.items
	}
	for i, item := range items {
		typed := item.typed()
		if axis.Key == caseAxis {
			var err error
			if typed, err = label(value{Place: item.Place, key: v.key, text: v.names[i]}); err != nil {
				return axis, err
			}
		} else {
			item.key = v.key
		}
		set, err := s.trialKeys(name, item)
		if err != nil {
			return axis, err
		}
		axis.Values, axis.sets = append(axis.Values, typed), append(axis.sets, set)
	}
	return axis, nil
}

// at returns the document of one contestant at one point. Cases come first, so that an axis can
// reach into what a case has set.
func (s *Scenario) at(point int, c Contestant) (d document, err error) {
	d = s.document
	var cases, swept []assignment
	for i, index := range Coordinates(s.Axes, point) {
		if s.Axes[i].Key == caseAxis {
			cases = s.Axes[i].sets[index]
		} else {
			swept = append(swept, s.Axes[i].sets[index]...)
		}
	}
	for _, layer := range [][]assignment{cases, swept, c.set} {
		if len(layer) > 0 {
			if d, err = d.with(layer); err != nil {
				return d, err
			}
		}
	}
	return d, nil
}
