package scenario

import (
	"slices"
	"strings"
	"time"
)

// matrix is round trips between regions.
type matrix struct {
	file string
	// regions are in the order of the file. trips is by their names in lower case.
	regions []string
	trips   map[[2]string]time.Duration
}

const maxRegions = 1000

func pairColumns(header []string) (from, to, trip int) {
	return findColumn(header, "from", "source", "src"), findColumn(header, "to", "destination", "dest", "dst", "target"),
		findColumn(header, "rttms", "rtt", "avgms", "avg", "meanms", "mean", "medianms", "median", "p50ms", "p50", "latencyms", "latency", "ms")
}

func isPairHeader(row []string) bool {
	from, to, _ := pairColumns(row)
	return from >= 0 && to >= 0
}

// corner returns the column of a square table that holds the names of its rows, or -1.
func corner(header, first []string) int {
	at := slices.IndexFunc(first, func(name string) bool { return name != "" })
	if at < 0 || at >= len(header) || !slices.ContainsFunc(header[at+1:], func(name string) bool { return strings.EqualFold(name, first[at]) }) {
		return -1
	}
	return at
}

func readMatrix(file, text string) (*matrix, error) {
	t, err := openTable(file, text, "from,to,rtt_ms, or a square table with the regions along the top and down the side",
		func(row, next []string) bool { return isPairHeader(row) || corner(row, next) >= 0 })
	if err != nil {
		return nil, err
	}
	m := &matrix{file: file, trips: map[[2]string]time.Duration{}}
	from, to, trip := pairColumns(t.header)
	if isPairHeader(t.header) && trip < 0 {
		return nil, t.errorf("", "no column of round trips; call it rtt_ms or avg_ms")
	}
	names := -1
	for row := range t.rows() {
		if isPairHeader(t.header) {
			err = m.add(t, cell(row, from), cell(row, to), cell(row, trip))
		} else {
			if names < 0 {
				names = corner(t.header, row)
			}
			for column := names + 1; column < len(row) && err == nil; column++ {
				if row[column] != "" && row[column] != "-" {
					err = m.add(t, row[names], t.header[column], row[column])
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if t.err == nil && len(m.regions) == 0 {
		return nil, t.errorf("", "there are no round trips below the header")
	}
	return m, t.err
}

func (m *matrix) add(t *table, from, to, text string) error {
	if from == "" || to == "" {
		return t.errorf("", "a region's name is missing")
	}
	ms, err := t.decimal(text, from+" to "+to, "ms")
	if err != nil {
		return err
	}
	for _, region := range []string{from, to} {
		if m.find(region) < 0 {
			m.regions = append(m.regions, region)
		}
	}
	pair, trip := [2]string{strings.ToLower(from), strings.ToLower(to)}, time.Duration(ms*1e6+0.5)
	if earlier, twice := m.trips[pair]; twice && earlier != trip {
		return t.errorf(from+" to "+to, "given twice, with different values; remove one")
	}
	if ms > 3.6e6 || len(m.regions) > maxRegions {
		return t.errorf(from+" to "+to, "the limits are a round trip of an hour and 1,000 regions")
	}
	m.trips[pair] = trip
	return nil
}

func (m *matrix) find(region string) int {
	return slices.IndexFunc(m.regions, func(known string) bool { return strings.EqualFold(known, region) })
}

// layout is the one-way delays that a matrix gives. A part is nil where a plain delay applies.
type layout struct {
	clientNames             []string
	links, toNode, toClient [][]time.Duration
}

const maxClientRegions = 200

func (r *resolver) readLayout() (l layout, err error) {
	file, ok := r.lookup("network.rtt")
	if !ok {
		if r.regions != nil || r.clientRegions != nil {
			return l, r.stated.blame("network.regions", "network.client_regions").errorf("regions need a matrix; set network.rtt, or hardware: wan")
		}
		return l, nil
	}
	m, err := load(r.files, file, readMatrix)
	if err != nil {
		return l, err
	}
	nodes, err := m.spell(r.regions, r.stated.blame("network.regions"))
	if err != nil {
		return l, err
	}
	if nodes == nil {
		nodes = slices.Repeat(m.regions, r.Nodes/len(m.regions)+1)
	}
	if len(nodes) < r.Nodes {
		return l, r.stated.blame("network.regions", "nodes").errorf("network.regions places %d nodes, but there are %d; name a region for each", len(nodes), r.Nodes)
	}
	nodes = nodes[:r.Nodes]
	if l.clientNames, err = m.spell(r.clientRegions, r.stated.blame("network.client_regions")); err != nil {
		return l, err
	}
	if l.clientNames == nil {
		l.clientNames = nodes[:1]
	}
	if n := len(l.clientNames); n > maxClientRegions || len(slices.Compact(slices.Sorted(slices.Values(l.clientNames)))) < n {
		return l, r.stated.blame("network.client_regions").errorf("list each region once, and at most %d", maxClientRegions)
	}
	// A stated delay can only have come in a later layer than the matrix, and overrules it.
	if !r.stated.has("network.delay") {
		l.links, err = m.halves(nodes, nodes, false, file)
	}
	if !r.stated.has("network.client_delay") && err == nil {
		l.toNode, _ = m.halves(l.clientNames, nodes, false, file)
		l.toClient, err = m.halves(l.clientNames, nodes, true, file)
	}
	return l, err
}

// spell returns the regions as the matrix has them.
func (m *matrix) spell(regions []string, source value) (spelt []string, err error) {
	for _, region := range regions {
		at := m.find(region)
		if at < 0 {
			return nil, source.errorf("%s has no region %s; %s", m.file, region, suggest(region, m.regions))
		}
		spelt = append(spelt, m.regions[at])
	}
	return spelt, nil
}

// halves returns the one-way delay from each row to each column, or back. One direction stands in
// for a missing other, and a missing diagonal is zero.
func (m *matrix) halves(rows, columns []string, back bool, source value) (delays [][]time.Duration, err error) {
	for _, row := range rows {
		line := make([]time.Duration, len(columns))
		for i, column := range columns {
			from, to := strings.ToLower(row), strings.ToLower(column)
			if back {
				from, to = to, from
			}
			trip, ok := m.trips[[2]string{from, to}]
			if !ok {
				trip, ok = m.trips[[2]string{to, from}]
			}
			if !ok && from != to {
				return nil, source.errorf("%s has no round trip between %s and %s; add one", m.file, row, column)
			}
			line[i] = trip / 2
		}
		delays = append(delays, line)
	}
	return delays, nil
}
