package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/workload"
)

var traceOps = map[string]workload.Kind{
	"read": workload.Read, "get": workload.Read, "r": workload.Read,
	"write": workload.Update, "put": workload.Update, "set": workload.Update, "update": workload.Update, "w": workload.Update,
	"insert": workload.Insert, "scan": workload.Scan, "rmw": workload.ReadModifyWrite,
}

// timestampFloor tells times that count from an epoch from those that count from the trace's start.
const timestampFloor = 24 * time.Hour

// recording is a trace, with its size.
type recording struct {
	arrivals []workload.Traced
	// keys counts the distinct ones. Sized arrivals have a size, and bytes is the sum of those.
	keys, sized int
	bytes       float64
}

func readTrace(file, text string) (rec recording, err error) {
	t, err := openTable(file, text, "time_s, and optionally op, key and bytes", func(row, _ []string) bool { return findColumn(row, "times") >= 0 })
	if err != nil {
		return rec, err
	}
	r := traceReader{t, findColumn(t.header, "times"), findColumn(t.header, "op", "operation"), findColumn(t.header, "key"), findColumn(t.header, "bytes", "size"), map[string]int32{}}
	var trace []workload.Traced
	for row := range t.rows() {
		arrival, err := r.read(row)
		if err != nil {
			return rec, err
		}
		if trace = append(trace, arrival); arrival.Bytes >= 0 {
			rec.sized, rec.bytes = rec.sized+1, rec.bytes+float64(arrival.Bytes)
		}
	}
	if t.err != nil || len(trace) == 0 {
		return rec, cmp.Or(t.err, t.errorf("", "there are no arrivals below the header"))
	}
	slices.SortStableFunc(trace, func(a, b workload.Traced) int { return cmp.Compare(a.At, b.At) })
	if origin := trace[0].At; origin >= timestampFloor {
		for i := range trace {
			trace[i].At -= origin
		}
	}
	if trace[len(trace)-1].At > maxTime {
		return rec, &Error{Place{File: file}, "time_s", "the trace is longer than the limit of 1000h"}
	}
	rec.arrivals, rec.keys = trace, len(r.keys)
	return rec, nil
}

type traceReader struct {
	*table
	time, op, key, bytes int
	// keys numbers the keys, which may be any text.
	keys map[string]int32
}

func (r *traceReader) read(row []string) (workload.Traced, error) {
	a := workload.Traced{Kind: -1, Key: -1, Bytes: -1}
	seconds, err := r.decimal(cell(row, r.time), "time_s", "s")
	if err != nil {
		return a, err
	}
	if seconds > 9e9 {
		return a, r.errorf("time_s", "%s is too large; write seconds, not milliseconds", cell(row, r.time))
	}
	a.At = time.Duration(seconds*1e9 + 0.5)
	if op := cell(row, r.op); op != "" {
		kind, known := traceOps[strings.ToLower(op)]
		if !known {
			return a, r.errorf("op", "%q is not valid; write read, write, insert, scan or rmw", op)
		}
		a.Kind = int8(kind)
	}
	if key := cell(row, r.key); key != "" {
		if _, known := r.keys[key]; !known {
			r.keys[key] = int32(len(r.keys))
		}
		a.Key = r.keys[key]
	}
	if text := cell(row, r.bytes); text != "" {
		bytes, err := strconv.Atoi(text)
		if err != nil || bytes < 0 || bytes > kv.MaxValue {
			bytes, err = size(0, kv.MaxValue)(value{Place: Place{r.file, r.line}, key: "bytes", text: text})
		}
		a.Bytes = int32(bytes)
		return a, err
	}
	return a, nil
}
