package trial

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
)

// Column is a number that a trial may report.
type Column struct {
	Name string
	// Title names it in a sentence or on an axis.
	Title, Unit string
	// MoreIsBetter is false for costs.
	MoreIsBetter bool
}

// Columns are those that every table of results has, in order.
var Columns = []Column{
	{"offered_ops", "offered load", "ops/s", true},
	{"throughput_ops", "throughput", "ops/s", true},
	{"mean_ms", "mean latency", "ms", false},
	{"p50_ms", "p50 latency", "ms", false},
	{"p99_ms", "p99 latency", "ms", false},
	{"p999_ms", "p99.9 latency", "ms", false},
	{"max_ms", "worst latency", "ms", false},
	{"unfinished", "unfinished requests", "", false},
	{"attempts_per_op", "attempts per request", "", false},
	{"downtime_ms", "downtime", "ms", false},
	{"election_ms", "election time", "ms", false},
	{"backlog_ms", "time to drain the backlog", "ms", false},
	{"leader_changes", "leader changes", "", false},
	{"false_elections_per_hour", "false elections", "per hour", false},
	{"msgs_per_op", "messages per request", "", false},
	{"bytes_per_op", "bytes per request", "", false},
	{"syncs_per_op", "syncs per request", "", false},
	{"mean_batch", "mean batch", "commands", true},
	{Phases[0], "detection", "ms", false},
	{Phases[1], "voting", "ms", false},
	{Phases[2], "log recovery", "ms", false},
	{Phases[3], "first commit", "ms", false},
	{Phases[4], "clients finding the leader", "ms", false},
	{"replace_ms", "time to replace a member", "ms", false},
	{"snapshots_sent", "snapshots sent", "", false},
	{"cpu_busy", "busiest CPU", "share of time", false},
	{"disk_busy", "busiest disk", "share of time", false},
	{"link_busy", "busiest link", "share of time", false},
	{"window_full", "window full", "share of time", false},
	{"generator_late_ms", "p99 lateness of the load generator", "ms", false},
	{"emulator_late_ms", "p99 lateness of the network emulator", "ms", false},
}

// TimePerOp is the column for a Go benchmark's real time.
const TimePerOp = "ns_per_op"

// KindColumn names the column that counts one kind of message.
func KindColumn(kind replog.Kind) string { return kind.String() + "_msgs_per_op" }

var partColumn = regexp.MustCompile(`^(update|read|insert|scan|rmw|region_.+)_(p50|p99)_ms$`)

// FindColumn also knows the columns for one kind of message, operation or region.
func FindColumn(name string) (Column, bool) {
	if at := slices.IndexFunc(Columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return Columns[at], true
	}
	if name == TimePerOp {
		return Column{Name: name, Title: "time per operation", Unit: "ns"}, true
	}
	if parts := partColumn.FindStringSubmatch(name); parts != nil {
		return Column{Name: name, Title: strings.TrimPrefix(parts[1], "region_") + " " + parts[2] + " latency", Unit: "ms"}, true
	}
	for kind := range replog.KindCount {
		if name == KindColumn(kind) {
			return Column{Name: name, Title: kind.String() + " messages per request"}, true
		}
	}
	return Column{Name: name, Title: name}, false
}

// ColumnNames returns the names of Columns.
func ColumnNames() (names []string) {
	for _, c := range Columns {
		names = append(names, c.Name)
	}
	return names
}
