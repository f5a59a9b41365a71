// Package explain records a trial, or a textbook case, message by message.
package explain

import (
	"context"
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/sim"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// Options choose what to record.
type Options struct {
	// Trial counts from 1.
	Trial int
	// At counts from the end of the warm-up. If nil, it is the time of the first fault.
	At *time.Duration
	// Events is how many to keep. An eighth of them come before At.
	Events int
}

// Trial simulates one trial at the first point of the sweep, once for each contestant.
// Violated says that a run failed the check; its trace ends with the reason.
func Trial(ctx context.Context, s *scenario.Scenario, options Options) (traces []trace.Trace, violated bool, err error) {
	for _, c := range s.Contestants {
		setting, err := bench.Options{}.Resolve(s, 0, c)
		if err != nil {
			return nil, false, err
		}
		spec := setting.Spec(options.Trial)
		recorder := &trace.Recorder{Describe: c.Protocol.Describe, Anchor: spec.Warmup, Before: options.Events / 8, After: options.Events - options.Events/8}
		firings, _, _ := spec.Schedule() // Resolve has seen its error
		if options.At != nil {
			recorder.Anchor += *options.At
		} else if at, ok := firstFault(spec.Faults, firings); ok {
			recorder.Anchor = at
		}
		outcome, err := sim.Run(ctx, spec, recorder)
		if err != nil {
			return nil, false, err
		}
		events := markSilences(recorder.Events(), spec.Node.Replica.Election)
		if text := conclusion(outcome); text != "" && len(events) > 0 {
			events = append(events, trace.Event{At: events[len(events)-1].At, Sort: trace.Note, Text: text})
		}
		for i := range events {
			events[i].At -= spec.Warmup
		}
		traces = append(traces, trace.Trace{Title: fmt.Sprintf("%s, seed %d", c.Label, spec.Seed), Timed: true, Events: events})
		violated = violated || outcome.Violation != ""
	}
	return traces, violated, nil
}

// firstFault prefers a fault that hits nodes to one that only changes settings.
func firstFault(faults []netem.Fault, firings []netem.Firing) (time.Duration, bool) {
	for _, f := range firings {
		if faults[f.Fault].Kind != netem.Set {
			return f.At, true
		}
	}
	if len(firings) > 0 {
		return firings[0].At, true
	}
	return 0, false
}
