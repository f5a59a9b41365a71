package scenario

import (
	"slices"
	"strings"
	"time"
)

// matrix is round trips between regions.
type matrix struct {
	file string
	// regions are in the order of the file. places has their indexes, by their names in lower case.
	regions []string
	places  map[string]int
	trips   map[[2]int]time.Duration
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
	m := &matrix{file: file, places: map[string]int{}, trips: map[[2]int]time.Duration{}}
	from, to, trip := pairColumns(t.header)
	pairs := isPairHeader(t.header)
	if pairs && trip < 0 {
		return nil, t.errorf("", "no column of round trips; call it rtt_ms or avg_ms")
	}
	names := -1
	for row := range t.rows() {
		if pairs {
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
			m.places[strings.ToLower(region)], m.regions = len(m.regions), append(m.regions, region)
		}
	}
	pair, trip := [2]int{m.find(from), m.find(to)}, time.Duration(ms*1e6+0.5)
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
	if at, known := m.places[strings.ToLower(region)]; known {
		return at
	}
	return -1
}
