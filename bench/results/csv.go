package results

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/quorumlab/quorumlab/internal/digits"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// Number writes a figure with nine significant digits, and without an exponent.
func Number(v float64) string {
	return strconv.FormatFloat(digits.Round(v, 9), 'f', -1, 64)
}

// columns returns the standing numeric columns, then any others that the trials have.
func (set *Set) columns() []string {
	standing, others := trial.ColumnNames(), map[string]bool{}
	for _, s := range set.Scenarios {
		for _, t := range s.Trials {
			for name := range t.Metrics {
				others[name] = true
			}
		}
	}
	for _, name := range standing {
		delete(others, name)
	}
	return append(standing, slices.Sorted(maps.Keys(others))...)
}

// WriteCSV writes runs.csv: a row for each trial.
func (set *Set) WriteCSV(w io.Writer) error {
	header := []string{"scenario", "protocol", "mode", "trial", "seed"}
	fixed := len(header)
	for _, s := range set.Scenarios {
		for _, axis := range s.Axes {
			if !slices.Contains(header, axis.Key) {
				header = append(header, axis.Key)
			}
		}
	}
	swept, columns := header[fixed:], set.columns()
	out := csv.NewWriter(w)
	write := func(row []string) {
		for i := range row {
			row[i] = Cell(row[i])
		}
		_ = out.Write(row) // Error reports it
	}
	write(slices.Concat(header, columns, []string{"recovered", "bottleneck", "safety"}))
	for _, s := range set.Scenarios {
		for _, t := range s.Trials {
			row := []string{s.Name, s.Protocols[t.Protocol].Label, string(s.Mode), strconv.Itoa(t.Number), strconv.FormatUint(t.Seed, 10)}
			row = append(row, make([]string, len(swept))...)
			for i, value := range s.Values(t.Point) {
				if at := slices.Index(swept, s.Axes[i].Key); at >= 0 {
					row[fixed+at] = value
				}
			}
			row = append(row, t.cells(columns)...)
			if t.Window == 0 {
				// Benchmark output has figures, but no seeds and no verdicts.
				row[fixed-1] = ""
				clear(row[len(row)-3:])
			}
			write(row)
		}
	}
	out.Flush()
	return out.Error()
}

func (t Trial) cells(columns []string) []string {
	cells := make([]string, len(columns), len(columns)+3)
	if t.Failed() {
		return append(cells, "", "", "violated")
	}
	for i, name := range columns {
		if v, ok := t.Metrics[name]; ok {
			cells[i] = Number(v)
		}
	}
	return append(cells, strconv.FormatBool(t.Recovered), t.Bottleneck, "ok")
}
