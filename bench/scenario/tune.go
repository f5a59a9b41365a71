package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tuning is a scenario's tune block.
type Tuning struct {
	Objective Quantity
	Maximize  bool
	Limits    []Limit
	// Budget is the number of settings to try. Confirm is the number of trials on fresh seeds.
	Budget, Confirm int
	// Seed varies the search, and leaves the trials as they are.
	Seed       uint64
	Dimensions []Dimension
}

// Quantity is a statistic of a column over trials.
type Quantity struct {
	Text, Column string
	// Mean asks for that. Otherwise it is the Quantile, from 0 for the least to 1 for the most.
	Mean     bool
	Quantile float64
}

// Limit is a constraint: Quantity, Op, Bound.
type Limit struct {
	Quantity
	Typed, Op string
	Bound     float64
}

// Recovered can be limited like a numeric column: it is 1 or 0.
const Recovered = "recovered"

var (
	quantitySyntax = regexp.MustCompile(`(?i)^(?:(mean|median|min|max|p\d\d?(?:\.\d+)?)\s*\(\s*(\S+?)\s*\)|([^\s()]+))$`)
	limitSyntax    = regexp.MustCompile(`^(.+?)\s*(<=|>=|==|<|>|=)\s*(.+)$`)
)

// Tuning reads the tune block.
func (s *Scenario) Tuning() (*Tuning, error) {
	const example = "a block such as tune: {maximize: throughput_ops, search: {batch.size: 1..4096}}"
	v, ok := s.document.get("tune")
	if !ok {
		return nil, &Error{Place{File: s.Source}, "tune", "there is nothing to search; add " + example}
	}
	fields, err := v.fields(example, "maximize", "minimize", "subject_to", "budget", "confirm", "seed", "search")
	t := &Tuning{Budget: 100, Confirm: 10}
	err = cmp.Or(err, read(fields, "maximize", statistic, &t.Objective), read(fields, "minimize", statistic, &t.Objective),
		read(fields, "subject_to", listOf(limit), &t.Limits), read(fields, "budget", integer(1, 100_000), &t.Budget),
		read(fields, "confirm", integer(2, 100_000), &t.Confirm), read(fields, "seed", seed, &t.Seed))
	if err != nil {
		return nil, err
	}
	_, t.Maximize = fields["maximize"]
	if _, minimize := fields["minimize"]; minimize == t.Maximize {
		return nil, v.errorf("give either maximize or minimize, such as maximize: throughput_ops")
	}
	if len(fields["search"].names) == 0 {
		return nil, v.errorf("search needs keys with ranges or lists, such as search: {batch.size: 1..4096}")
	}
	search := s.catalog.dotted("", fields["search"])
	for i, key := range search.names {
		if slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Key == key }) || key == "seed" || key == "trials" {
			return nil, search.items[i].errorf("a key cannot be searched if it is swept, or if it chooses the trials; remove it here")
		}
		d, err := s.readDimension(key, search.items[i])
		if err != nil {
			return nil, err
		}
		t.Dimensions = append(t.Dimensions, d)
	}
	return t, nil
}

// Columns returns those of the objective and the limits, once each.
func (t *Tuning) Columns() (columns []string) {
	for _, q := range t.Quantities() {
		if !slices.Contains(columns, q.Column) && (q.Column != Recovered || columns == nil) {
			columns = append(columns, q.Column)
		}
	}
	return columns
}

// Quantities returns the objective, and then that of each limit.
func (t *Tuning) Quantities() []Quantity {
	all := []Quantity{t.Objective}
	for _, limit := range t.Limits {
		all = append(all, limit.Quantity)
	}
	return all
}

// DimensionsFor returns those of a search's dimensions that are not another protocol's keys.
func (s *Scenario) DimensionsFor(c Contestant, t *Tuning) []Dimension {
	return slices.DeleteFunc(slices.Clone(t.Dimensions), func(d Dimension) bool { return ForAnother(d.Key, c.Protocol, s.protocols) })
}

func statistic(v value) (q Quantity, err error) {
	parts := quantitySyntax.FindStringSubmatch(v.text)
	if parts == nil {
		return q, v.wants("a column such as p99_ms, or a statistic such as p99(downtime_ms), max(...) or mean(...)")
	}
	q = Quantity{Text: v.text, Quantile: 0.5}
	switch name := strings.ToLower(parts[1]); name {
	case "", "median":
	case "mean":
		q.Mean = true
	case "min":
		q.Quantile = 0
	case "max":
		q.Quantile = 1
	default:
		percentile, _ := strconv.ParseFloat(name[1:], 64) // the syntax has seen to that
		q.Quantile = percentile / 100
	}
	if v.text = parts[2] + parts[3]; v.word() == Recovered {
		q.Column = Recovered
		return q, nil
	}
	q.Column, err = column(v)
	return q, err
}

func limit(v value) (l Limit, err error) {
	parts := limitSyntax.FindStringSubmatch(v.text)
	if parts == nil {
		return l, v.wants(`a comparison such as "p99_ms < 10"`)
	}
	l.Typed, l.Op = v.text, parts[2]
	left, right := v, v
	left.text, right.text = parts[1], parts[3]
	if l.Quantity, err = statistic(left); err != nil {
		return l, err
	}
	if yes, err := boolean(right); err == nil {
		if yes {
			l.Bound = 1
		}
		return l, nil
	}
	if d, err := duration(right); err == nil && strings.HasSuffix(l.Column, "_ms") {
		l.Bound = float64(d) / 1e6
		return l, nil
	}
	l.Bound, err = number(right)
	return l, err
}
