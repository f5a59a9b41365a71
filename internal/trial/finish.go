package trial

import (
	"time"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/workload"
)

func (m *Monitor) finish(now time.Duration, pool *workload.Pool) Outcome {
	if m.violation == nil {
		m.violation = m.history.Finish()
	}
	if m.violation != nil {
		return Outcome{Violation: m.violation.Error(), Faults: m.faults}
	}
	if m.open > 0 {
		m.service.endStretch(now, m.window)
	}
	pool.Unfinished(m.window.End, func(op workload.Operation) {
		if m.window.Has(op.Scheduled) {
			m.unfinished++
		}
		m.count(now, op)
	})
	seconds := m.spec.Duration.Seconds()
	o := Outcome{Timeline: m.timeline, Faults: m.faults, Metrics: map[string]float64{
		"offered_ops":    float64(m.offered) / seconds,
		"throughput_ops": float64(m.served) / seconds,
		"unfinished":     float64(m.unfinished),
	}}
	if m.offered > 0 {
		o.Metrics["attempts_per_op"] = float64(m.attempts) / float64(m.offered)
	}
	m.latency.report(&o, m.spec.Regions)
	m.reportService(&o, now)
	m.reportUsage(&o)
	return o
}

func (m *Monitor) reportService(o *Outcome, end time.Duration) {
	l, outage := &m.leaders, m.service.longest
	o.Metrics["downtime_ms"] = milliseconds(outage.End - outage.Start)
	o.Metrics["backlog_ms"] = milliseconds(max(0, m.service.drainedAt-outage.End))
	// Some request is nearly always waiting when the window ends. That is an outage only if the
	// wait is longer than a healthy cluster's could be.
	o.Recovered = m.service.atEnd < max(m.spec.Node.Replica.Election.Timeout, 2*(m.peerTrip+m.clientTrip+m.spec.Node.Batch.Linger))
	switch {
	case l.loss.resolved:
		o.Metrics["election_ms"] = milliseconds(l.loss.resolvedAt - l.loss.at)
	case !l.deposed && end-l.loss.at < m.spec.Node.Replica.Election.Timeout:
		// The run ended in a pause or an isolation that was too short yet to cost the lead.
	case l.loss.happened && !l.outlasted():
		o.Metrics["election_ms"], o.Recovered = milliseconds(m.window.End-l.loss.at), false
	}
	if l.elects {
		o.Metrics["leader_changes"] = float64(l.changes)
		o.Metrics["false_elections_per_hour"] = float64(l.falseElections) / m.spec.Duration.Hours()
	}
	if _, lost := o.Metrics["election_ms"]; lost || l.changes > 0 {
		for i, length := range l.phases(outage) {
			o.Metrics[Phases[i]] = milliseconds(length)
		}
	}
	if m.replacing {
		m.longestReplacement = max(m.longestReplacement, end-m.replacingSince)
	}
	if m.longestReplacement > 0 {
		o.Metrics["replace_ms"] = milliseconds(m.longestReplacement)
	}
	o.Totals = Totals{Elections: l.elections, Crashes: l.crashes, Replacements: m.replacements, Replacing: m.replacing}
}

func (m *Monitor) reportUsage(o *Outcome) {
	var sum, peak Usage
	for i, used := range m.usage[1] {
		o.Totals.Snapshots += int(used.Snapshots)
		o.Totals.Installs += int(used.Installs)
		if i < len(m.usage[0]) {
			used.Add(m.usage[0][i], -1)
		}
		sum.Add(used, 1)
		peak.CPU, peak.Link, peak.WindowFull = max(peak.CPU, used.CPU), max(peak.Link, used.Link), max(peak.WindowFull, used.WindowFull)
		peak.Disk, peak.DiskTransfer = max(peak.Disk, used.Disk), max(peak.DiskTransfer, used.DiskTransfer)
	}
	share := func(busy time.Duration) float64 { return min(1, float64(busy)/float64(m.spec.Duration)) }
	o.Metrics["cpu_busy"], o.Metrics["link_busy"] = share(peak.CPU), share(peak.Link)
	o.Metrics["disk_busy"], o.Metrics["window_full"] = share(peak.Disk), share(peak.WindowFull)

	// With group commit a disk is nearly always syncing, and yet has room. It is the limit if its
	// bytes fill the time, or if its syncs are what keeps the window full.
	const saturated, mostly = 0.85, 0.8
	slowSyncs := sum.Syncs > 0 && sum.Disk/time.Duration(sum.Syncs) > 2*m.peerTrip
	switch busiest := max(peak.CPU, peak.Link, peak.DiskTransfer); {
	case share(busiest) >= saturated && busiest == peak.CPU:
		o.Bottleneck = "cpu"
	case share(busiest) >= saturated && busiest == peak.Link:
		o.Bottleneck = "network"
	case share(busiest) >= saturated || share(peak.WindowFull) >= mostly && share(peak.Disk) >= saturated && slowSyncs:
		o.Bottleneck = "disk"
	case share(peak.WindowFull) >= mostly:
		o.Bottleneck = "window"
	default:
		o.Bottleneck = "none"
	}

	o.Metrics["snapshots_sent"] = float64(sum.Messages[replog.Snapshot])
	if sum.Batches > 0 {
		o.Metrics["mean_batch"] = float64(sum.Batched) / float64(sum.Batches)
	}
	if served := float64(m.served); served > 0 {
		var messages, bytes uint64
		for kind := range replog.KindCount {
			o.Metrics[KindColumn(kind)] = float64(sum.Messages[kind]) / served
			messages += sum.Messages[kind]
			bytes += sum.Bytes[kind]
		}
		o.Metrics["msgs_per_op"], o.Metrics["bytes_per_op"] = float64(messages)/served, float64(bytes)/served
		o.Metrics["syncs_per_op"] = float64(sum.Syncs) / served
	}
}
