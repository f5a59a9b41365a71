package results

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// benchLine is one result line, taken apart.
type benchLine struct {
	protocol string
	mode     Mode
	keys     map[string]string
	order    []string
	metrics  map[string]float64
}

// ReadBench turns the output of go test -bench into results. The parts of a name become the sweep,
// and the repetitions of -count become paired trials.
func ReadBench(r io.Reader, file string) (*Set, error) {
	reader := benchfmt.NewReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), file)
	var names []string
	lines := map[string][]benchLine{}
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, fmt.Errorf("%w; the line starts like a benchmark result but is not one, so mend or remove it", record)
		case *benchfmt.Result:
			name := string(record.Name.Base())
			if lines[name] == nil {
				names = append(names, name)
			}
			lines[name] = append(lines[name], parseBenchLine(record))
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no benchmark results; give a result folder, or the output of go test -bench", file)
	}
	set := &Set{Format: Format}
	for _, name := range names {
		s, err := benchScenario(name, lines[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		set.Scenarios = append(set.Scenarios, s)
	}
	return set, nil
}

func parseBenchLine(result *benchfmt.Result) benchLine {
	line := benchLine{protocol: "all", mode: Simulated, keys: map[string]string{}, metrics: map[string]float64{}}
	_, parts := result.Name.Parts()
	for i, part := range parts {
		key, value, named := strings.Cut(string(part[1:]), "=")
		switch {
		case part[0] == '-': // GOMAXPROCS
		case key == "protocol":
			line.protocol = value
		case key == "mode":
			line.mode = Mode(value)
		default:
			if !named {
				key, value = fmt.Sprint("part", i+1), key
			}
			line.keys[key], line.order = value, append(line.order, key)
		}
	}
	for _, v := range result.Values {
		if v.OrigUnit != "" {
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		column := BenchColumn(v.Unit)
		if unit, factor := benchUnit(column); unit == v.Unit {
			v.Value /= factor
		}
		if column == trial.TimePerOp {
			line.mode = Timed
		}
		if !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			line.metrics[column] = v.Value
		}
	}
	return line
}

func benchScenario(name string, lines []benchLine) (*Scenario, error) {
	s := &Scenario{Name: strings.ToLower(name), Mode: lines[0].mode, Planned: len(lines), Focus: benchFocus(lines[0].metrics)}
	var keys, labels words
	for _, line := range lines {
		for _, key := range line.order {
			keys.place(key)
		}
	}
	places := make([][]int, len(lines))
	for _, key := range keys.list {
		var values words
		for i, line := range lines {
			places[i] = append(places[i], values.place(line.keys[key]))
		}
		if s.Axes = append(s.Axes, scenario.Axis{Key: key, Values: values.list}); s.Points() > scenario.MaxPoints {
			return nil, fmt.Errorf("the names of Benchmark%s span more than 100,000 combinations; report fewer at a time", name)
		}
	}
	repeats := map[Key]int{}
	for i, line := range lines {
		key := Key{Protocol: labels.place(line.protocol)}
		for a, at := range places[i] {
			key.Point = key.Point*len(s.Axes[a].Values) + at
		}
		repeats[key]++
		key.Number = repeats[key]
		s.Trials = append(s.Trials, Trial{Key: key, Metrics: line.metrics, Recovered: true})
	}
	for _, label := range labels.list {
		s.Protocols = append(s.Protocols, Protocol{Label: label, Name: label})
	}
	s.Sort()
	return s, nil
}

func benchFocus(metrics map[string]float64) []string {
	for _, focus := range [][]string{{trial.TimePerOp}, {"election_ms", "downtime_ms"}, {"throughput_ops", "p99_ms"}} {
		if _, ok := metrics[focus[0]]; ok {
			return focus
		}
	}
	return []string{cmp.Or(slices.Sorted(maps.Keys(metrics))...)}
}

// words numbers texts in the order in which they first come.
type words struct {
	list   []string
	places map[string]int
}

func (w *words) place(word string) int {
	if _, known := w.places[word]; !known {
		if w.places == nil {
			w.places = map[string]int{}
		}
		w.places[word], w.list = len(w.list), append(w.list, word)
	}
	return w.places[word]
}
