package results

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// benchColumns are those that the Go benchmark format carries.
var benchColumns = []string{
	"offered_ops", "throughput_ops", "mean_ms", "p50_ms", "p99_ms", "p999_ms", "unfinished", "downtime_ms", "election_ms",
	"leader_changes", "msgs_per_op", "bytes_per_op", "syncs_per_op", "mean_batch",
}

// benchUnit returns a column's unit in the benchmark format, and the factor that converts to it.
// Times are in nanoseconds, which benchstat knows how to scale.
func benchUnit(column string) (unit string, factor float64) {
	factor = 1
	if strings.HasSuffix(column, "_ms") {
		factor = 1e6
	}
	return strings.NewReplacer("throughput_ops", "ops/s", "_ops", "-ops/s", "_ms", "-ns", "_per_op", "/op", "_", "-").Replace(column), factor
}

// BenchColumn returns the column for a unit of the benchmark format. A column's own name stays.
func BenchColumn(unit string) string {
	for _, column := range benchColumns {
		if own, _ := benchUnit(column); own == unit {
			return column
		}
	}
	if _, known := trial.FindColumn(unit); known {
		return unit
	}
	return strings.NewReplacer("/", "_per_", "-", "_").Replace(strings.ToLower(unit))
}

// BenchValues returns a trial's figures in the units of the Go benchmark format.
func (t Trial) BenchValues() (values []benchfmt.Value) {
	for _, column := range benchColumns {
		if v, ok := t.Metrics[column]; ok {
			unit, factor := benchUnit(column)
			if v *= factor; factor > 1 {
				v = math.Round(v)
			}
			values = append(values, benchfmt.Value{Value: v, Unit: unit})
		}
	}
	return values
}

var notInBenchName = regexp.MustCompile(`[\s/]+`)

// BenchName returns the parts of a benchmark's name after the first.
func (s *Scenario) BenchName(point int, label string) string {
	parts := append([]string{"protocol=" + label}, s.Pins(point)...)
	if !slices.ContainsFunc(s.Axes, func(a scenario.Axis) bool { return a.Key == "nodes" }) && s.Setting("nodes") != "" {
		parts = slices.Insert(parts, 1, "nodes="+s.Setting("nodes"))
	}
	for i := range parts {
		parts[i] = notInBenchName.ReplaceAllString(parts[i], "_")
	}
	return strings.Join(parts, "/")
}

// WriteBench writes bench.txt: a line for each trial, for benchstat.
func (set *Set) WriteBench(w io.Writer) error {
	if _, err := io.WriteString(w, "Unit ops/s better=higher\n"); err != nil {
		return err
	}
	out := benchfmt.NewWriter(w)
	for _, s := range set.Scenarios {
		base := FileName(s.Name)
		for _, t := range s.Trials {
			// The mode comes last, or a case such as 150-300 would be read as a count of CPUs.
			name := strings.ToUpper(base[:1]) + base[1:] + "/" + s.BenchName(t.Point, s.Protocols[t.Protocol].Label) + "/mode=" + string(s.Mode)
			if values := t.BenchValues(); len(values) > 0 {
				if err := out.Write(&benchfmt.Result{Name: benchfmt.Name(name), Iters: 1, Values: values}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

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
	for _, line := range lines {
		for _, key := range line.order {
			if !slices.ContainsFunc(s.Axes, func(a scenario.Axis) bool { return a.Key == key }) {
				s.Axes = append(s.Axes, scenario.Axis{Key: key})
			}
		}
	}
	places := make([][]int, len(lines))
	for i, line := range lines {
		for a := range s.Axes {
			places[i] = append(places[i], intern(&s.Axes[a].Values, line.keys[s.Axes[a].Key]))
		}
	}
	var labels []string
	repeats := map[Key]int{}
	for i, line := range lines {
		key := Key{Protocol: intern(&labels, line.protocol)}
		for a, at := range places[i] {
			key.Point = key.Point*len(s.Axes[a].Values) + at
		}
		repeats[key]++
		key.Number = repeats[key]
		s.Trials = append(s.Trials, Trial{Key: key, Metrics: line.metrics, Recovered: true})
	}
	for _, label := range labels {
		s.Protocols = append(s.Protocols, Protocol{Label: label, Name: label})
	}
	if !s.consistent() {
		return nil, fmt.Errorf("the names of Benchmark%s span more than 100,000 combinations; report fewer at a time", name)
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

// intern returns the place of word in list, which it extends if need be.
func intern(list *[]string, word string) int {
	if !slices.Contains(*list, word) {
		*list = append(*list, word)
	}
	return slices.Index(*list, word)
}
