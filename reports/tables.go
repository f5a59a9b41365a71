package reports

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// table is text in rows. Its first Labels columns name a row, and the rest are figures.
type table struct {
	Title  string
	Header []string
	Labels int
	Rows   [][]string
	// Omitted counts the rows past maxRows.
	Omitted int
}

// maxRows keeps a page small. The CSV has everything.
const maxRows = 200

// tabulate has a row for each protocol at each point, with the columns that have any figure.
// It returns nil if none has.
func (v view) tabulate(title string, columns []string, full bool) *table {
	t := &table{Title: title}
	if len(v.points) > 0 && v.where(v.points[0]) != "" {
		t.Header = append(t.Header, "point")
	}
	t.Header = append(t.Header, "protocol")
	t.Labels = len(t.Header)
	if columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !v.has(name) }); len(columns) == 0 {
		return nil
	}
	t.Header = append(t.Header, columns...)
	limited := full && slices.ContainsFunc(v.Trials, func(t results.Trial) bool { return t.Bottleneck != "" })
	if full {
		t.Header = append(t.Header, "trials")
	}
	if limited {
		t.Header = append(t.Header, "bottleneck")
	}
	v.each(func(point, protocol int, trials []results.Trial) {
		if len(t.Rows) == maxRows {
			t.Omitted++
			return
		}
		row := []string{v.where(point), v.label(protocol)}[2-t.Labels:]
		for _, name := range columns {
			switch mean := results.Mean(trials, name); {
			case name == falseElections && mean.Value == 0 && watched(trials) > 0:
				row = append(row, "0 (<"+figure.Short(rateBound(watched(trials)))+")")
			case full:
				row = append(row, withMargin(mean))
			default:
				row = append(row, figure.Short(mean.Value))
			}
		}
		if count := strconv.Itoa(len(trials)); full && unrecovered(trials) > 0 {
			row = append(row, fmt.Sprintf("%s (%d never recovered)", count, unrecovered(trials)))
		} else if full {
			row = append(row, count)
		}
		if limited {
			row = append(row, bottleneck(trials))
		}
		t.Rows = append(t.Rows, row)
	})
	return t
}

// occurs reports whether any trial has a figure above zero.
func (v view) occurs(name string) bool {
	return slices.ContainsFunc(v.Trials, func(t results.Trial) bool { return t.Metrics[name] > 0 })
}

func (v view) mainTable() *table {
	columns := []string{"throughput_ops", "p50_ms", "p99_ms"}
	if slices.ContainsFunc(v.Trials, func(t results.Trial) bool { return t.Metrics["offered_ops"] > 1.02*t.Metrics["throughput_ops"] }) {
		columns = slices.Insert(columns, 0, "offered_ops")
	}
	for _, name := range append(slices.Clone(v.Focus), "unfinished", "leader_changes", "allocs_per_op") {
		if !slices.Contains(columns, name) && (slices.Contains(v.Focus, name) || v.occurs(name)) {
			columns = append(columns, name)
		}
	}
	return v.tabulate("Means over trials, ± half the 95% interval", columns, true)
}

// parts returns the kinds of operation and the regions that have a latency of their own.
func (v view) parts() []string {
	seen := map[string]bool{}
	for _, t := range v.Trials {
		for name := range t.Latency {
			seen[name] = true
		}
	}
	delete(seen, trial.AllRequests)
	return slices.Sorted(maps.Keys(seen))
}

func (v view) partsTable() *table {
	var columns []string
	for _, part := range v.parts() {
		columns = append(columns, part+"_p50_ms", part+"_p99_ms")
	}
	return v.tabulate("Latency by kind of operation and by region", columns, false)
}

func (v view) failoverTable() *table {
	if !v.has(trial.Phases[0]) {
		return nil
	}
	title, elected := "Failover; the first five add up to the downtime", *v.Scenario
	elected.Trials = having(v.Trials, trial.Phases[0])
	if len(elected.Trials) < len(v.Trials) {
		title = fmt.Sprintf("Failover, in the %d of %d trials that had one; the first five add up to the downtime", len(elected.Trials), len(v.Trials))
	}
	v.Scenario = &elected
	return v.tabulate(title, append(trial.Phases[:], "downtime_ms", "election_ms", "backlog_ms"), false)
}

func (v view) workTables() []*table {
	var kinds []string
	for kind := range replog.KindCount {
		if v.occurs(trial.KindColumn(kind)) {
			kinds = append(kinds, trial.KindColumn(kind))
		}
	}
	messages := v.tabulate("Messages per request, by kind", append([]string{"msgs_per_op"}, kinds...), false)
	for i := 0; messages != nil && i < len(messages.Header); i++ {
		messages.Header[i] = strings.TrimSuffix(messages.Header[i], "_msgs_per_op")
	}
	return present(messages, v.tabulate("Work per request, and the share of time that the busiest resources were in use",
		[]string{"bytes_per_op", "syncs_per_op", "mean_batch", "attempts_per_op", "cpu_busy", "disk_busy", "link_busy", "window_full"}, false))
}

func present(tables ...*table) []*table {
	return slices.DeleteFunc(tables, func(t *table) bool { return t == nil })
}

// settingsTable has a column for each protocol only if their settings differ.
func (v view) settingsTable() *table {
	t := &table{Header: []string{"key"}}
	var keys []string
	values := map[string][]string{}
	for i, p := range v.Protocols {
		t.Header = append(t.Header, p.Label)
		for _, e := range p.Settings {
			if values[e.Key] == nil {
				keys, values[e.Key] = append(keys, e.Key), make([]string, len(v.Protocols))
			}
			values[e.Key][i] = e.Value
		}
	}
	for _, axis := range v.Axes {
		if values[axis.Key] != nil && len(axis.Values) > 1 {
			values[axis.Key] = slices.Repeat([]string{"(swept)"}, len(v.Protocols))
		}
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return len(slices.Compact(slices.Clone(values[key]))) > 1 }) {
		t.Header = []string{"key", "value"}
	}
	for _, key := range keys {
		t.Rows = append(t.Rows, append([]string{key}, values[key][:len(t.Header)-1]...))
	}
	if t.Labels = len(t.Header); len(keys) == 0 {
		return nil
	}
	return t
}
