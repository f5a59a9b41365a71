package scenario

import (
	"slices"
	"time"
)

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
	if trip, err := duration(file); err == nil {
		return l, file.errorf("this names a file of round trips between regions; for one round trip everywhere, write network.delay: %v", trip/2)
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
			from, to := m.find(row), m.find(column)
			if back {
				from, to = to, from
			}
			trip, ok := m.trips[[2]int{from, to}]
			if !ok {
				trip, ok = m.trips[[2]int{to, from}]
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
