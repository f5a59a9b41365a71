package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/workload"
)

// readYCSB reads the properties of YCSB's core workload that shape the load. Those that steer
// YCSB itself, such as operationcount and threadcount, have no meaning here.
func readYCSB(file, text string) (w workload.Config, err error) {
	parsed, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
	if err != nil {
		return w, &Error{Place: Place{File: file}, Problem: err.Error()}
	}
	lines := strings.Split(text, "\n")
	fields := map[string]value{}
	for _, name := range parsed.Keys() {
		v := value{Place: Place{File: file}, key: name}
		v.text, _, _ = strings.Cut(parsed.GetString(name, ""), "#")
		v.text = strings.Trim(v.text, " \t\u00a0\"'")
		v.Line = 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), name) })
		fields[strings.ToLower(strings.TrimSpace(name))] = v
	}
	// YCSB's own defaults:
	w = workload.Config{Mix: workload.Mix{workload.Read: 0.95, workload.Update: 0.05}, Keys: 1000, Distribution: workload.Uniform, MaxScan: 1000}
	fieldCount, fieldLength, writeAll := 10, 100, false
	known := 0
	for kind, name := range [...]string{"update", "read", "insert", "scan", "readmodifywrite"} {
		if _, ok := fields[name+"proportion"]; ok {
			known++
		}
		err = cmp.Or(err, read(fields, name+"proportion", number, &w.Mix[kind]))
	}
	var ignored string
	err = cmp.Or(err,
		read(fields, "recordcount", integer(1, maxKeys), &w.Keys), read(fields, "requestdistribution", distribution, &w.Distribution),
		read(fields, "fieldcount", integer(1, 1<<16), &fieldCount), read(fields, "fieldlength", integer(1, kv.MaxValue), &fieldLength),
		read(fields, "writeallfields", boolean, &writeAll), read(fields, "maxscanlength", integer(1, kv.MaxScan), &w.MaxScan),
		read(fields, "scanlengthdistribution", oneOf("uniform"), &ignored), read(fields, "fieldlengthdistribution", oneOf("constant"), &ignored),
		read(fields, "readallfields", oneOf("true"), &ignored))
	if err != nil {
		return w, err
	}
	total := 0.0
	for _, weight := range w.Mix {
		total += weight
	}
	w.RecordBytes = fieldCount * fieldLength
	switch _, counted := fields["recordcount"]; {
	case known == 0 && !counted || total == 0:
		return w, &Error{Place: Place{file, 1}, Problem: "this describes no YCSB workload; it needs lines such as readproportion=0.5"}
	case w.RecordBytes > kv.MaxValue:
		return w, fields["fieldlength"].errorf("a record may have at most 16 MiB")
	case writeAll:
		fieldLength = w.RecordBytes
	}
	for kind := range w.Mix {
		w.Mix[kind] /= total
	}
	w.Values = []workload.Sized{{Bytes: fieldLength, Share: 1}}
	return w, nil
}
