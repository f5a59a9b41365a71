package trial

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/quorumlab/quorumlab/workload"
)

// AllRequests names the histogram of every request.
const AllRequests = "all"

// latencies holds a histogram of all requests, and one for each kind and region where there are
// several.
type latencies struct {
	all      *hdrhistogram.Histogram
	kinds    [workload.KindCount]*hdrhistogram.Histogram
	regions  []*hdrhistogram.Histogram
	mixed    bool
	sum      float64
	greatest time.Duration
	limit    time.Duration
}

// NewHistogram returns a histogram of nanoseconds up to limit, exact to one part in a thousand.
func NewHistogram(limit time.Duration) *hdrhistogram.Histogram {
	return hdrhistogram.New(1, int64(limit), 3)
}

func newLatencies(spec *Spec) latencies {
	// A live run can overshoot its end.
	l := latencies{limit: 2*spec.End() + time.Minute, mixed: spec.Workload.Trace != nil}
	l.all = NewHistogram(l.limit)
	for _, share := range spec.Workload.Mix {
		l.mixed = l.mixed || share > 0 && share < 1
	}
	if len(spec.Regions) > 1 {
		for range spec.Regions {
			l.regions = append(l.regions, NewHistogram(l.limit))
		}
	}
	return l
}

func (l *latencies) record(op workload.Operation, latency time.Duration) {
	l.sum += float64(latency)
	l.greatest = max(l.greatest, latency)
	// Within the limit, recording cannot fail.
	value := int64(min(latency, l.limit))
	_ = l.all.RecordValue(value)
	if l.mixed {
		if l.kinds[op.Kind] == nil {
			l.kinds[op.Kind] = NewHistogram(l.limit)
		}
		_ = l.kinds[op.Kind].RecordValue(value)
	}
	if l.regions != nil {
		_ = l.regions[op.Region].RecordValue(value)
	}
}

// percentile is capped by the exact maximum, which a histogram's last bucket overshoots.
func (l *latencies) percentile(h *hdrhistogram.Histogram, p float64) float64 {
	return milliseconds(min(time.Duration(h.ValueAtPercentile(p)), l.greatest))
}

func (l *latencies) report(o *Outcome, regions []string) {
	count := l.all.TotalCount()
	if count == 0 {
		return
	}
	o.Metrics["mean_ms"], o.Metrics["max_ms"] = l.sum/float64(count)/1e6, milliseconds(l.greatest)
	o.Metrics["p50_ms"], o.Metrics["p99_ms"], o.Metrics["p999_ms"] = l.percentile(l.all, 50), l.percentile(l.all, 99), l.percentile(l.all, 99.9)
	o.Latency = map[string]*hdrhistogram.Histogram{AllRequests: l.all}
	part := func(name string, h *hdrhistogram.Histogram) {
		if h != nil && h.TotalCount() > 0 {
			o.Latency[name] = h
			o.Metrics[name+"_p50_ms"], o.Metrics[name+"_p99_ms"] = l.percentile(h, 50), l.percentile(h, 99)
		}
	}
	for kind, h := range l.kinds {
		part(workload.Kind(kind).String(), h)
	}
	for region, h := range l.regions {
		part("region_"+regions[region], h)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / 1e6 }
