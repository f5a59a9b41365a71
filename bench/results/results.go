// Package results is what runs leave behind: the data, its folder on disk, and its statistics.
// It runs nothing.
package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/internal/trial"
)

// Format is the version of results.json that this release writes, and the newest that it reads.
const Format = 1

// Set is the content of a result folder.
type Set struct {
	Format int `json:"format"`
	// Versions has that of quorumlab, Go and etcd/raft.
	Versions  map[string]string `json:"versions"`
	Shard     *Shard            `json:"shard,omitempty"`
	Scenarios []*Scenario       `json:"scenarios"`
	Searches  []Search          `json:"searches,omitempty"`
}

// Shard is share Index, from 1, of Count.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Mode is where figures come from.
type Mode string

// The modes.
const (
	Simulated Mode = "sim"
	Live      Mode = "live"
	// Timed figures are real time in one process, as from BenchmarkCore.
	Timed Mode = "timed"
)

// Scenario is one scenario with its trials.
type Scenario struct {
	Name     string `json:"name"`
	Question string `json:"question,omitempty"`
	Mode     Mode   `json:"mode"`
	// Source and Sets are the arguments that ran it. YAML is the file that they add up to.
	// Tuned says that they were those of a search, and that the trials confirm its winners.
	Tuned       bool                `json:"tuned,omitempty"`
	Source      string              `json:"source,omitempty"`
	Sets        []string            `json:"sets,omitempty"`
	YAML        string              `json:"yaml,omitempty"`
	Fingerprint string              `json:"fingerprint,omitempty"`
	Focus       []string            `json:"focus"`
	Axes        []scenario.Axis     `json:"axes,omitempty"`
	Protocols   []Protocol          `json:"protocols"`
	Reference   *scenario.Reference `json:"reference,omitempty"`
	// Pairs, if any, are the protocols to compare, by index.
	Pairs [][2]int `json:"pairs,omitempty"`
	// Planned is how many trials a finished run has.
	Planned int     `json:"planned"`
	Trials  []Trial `json:"trials"`
}

// Protocol is a contestant, with its settings at the first point of the sweep.
type Protocol struct {
	Label    string               `json:"label"`
	Name     string               `json:"name"`
	Settings []scenario.Effective `json:"settings,omitempty"`
}

// Key places a trial in its scenario. Point and Protocol are indexes, and Number counts from 1.
type Key struct {
	Point    int `json:"point"`
	Protocol int `json:"protocol"`
	Number   int `json:"trial"`
}

// Trial is one run. One with a Violation has no figures.
type Trial struct {
	Key
	Seed uint64 `json:"seed"`
	// Window is the measured time.
	Window time.Duration `json:"window_ns"`
	// Metrics has the numeric columns that apply.
	Metrics    map[string]float64 `json:"metrics,omitempty"`
	Recovered  bool               `json:"recovered"`
	Bottleneck string             `json:"bottleneck,omitempty"`
	Violation  string             `json:"violation,omitempty"`
	// Latency has histograms of nanoseconds, in HdrHistogram's compressed encoding.
	Latency  map[string]string `json:"latency,omitempty"`
	Timeline *trial.Timeline   `json:"timeline,omitempty"`
	Faults   []trial.FaultSpan `json:"faults,omitempty"`
}

// Sort puts the trials into their fixed order, and drops repeats.
func (s *Scenario) Sort() {
	slices.SortStableFunc(s.Trials, func(a, b Trial) int {
		return cmp.Or(a.Point-b.Point, a.Protocol-b.Protocol, a.Number-b.Number)
	})
	s.Trials = slices.CompactFunc(s.Trials, func(a, b Trial) bool { return a.Key == b.Key })
}

// Points counts the points of the sweep.
func (s *Scenario) Points() int { return scenario.CountPoints(s.Axes) }

// At returns the trials of one protocol at one point that passed the check. They must be sorted.
func (s *Scenario) At(point, protocol int) []Trial {
	find := func(protocol int) int {
		at, _ := slices.BinarySearchFunc(s.Trials, 0, func(t Trial, _ int) int { return cmp.Or(t.Point-point, t.Protocol-protocol) })
		return at
	}
	trials := s.Trials[find(protocol):find(protocol+1)]
	if slices.ContainsFunc(trials, Trial.Failed) {
		return slices.DeleteFunc(slices.Clone(trials), Trial.Failed)
	}
	return trials
}

// Failed reports a safety violation.
func (t Trial) Failed() bool { return t.Violation != "" }

// Has reports whether the trial has a figure for a column.
func (t Trial) Has(column string) bool {
	_, has := t.Metrics[column]
	return has
}

// Values returns a point's value on each axis, as typed.
func (s *Scenario) Values(point int) []string {
	values := make([]string, len(s.Axes))
	for i, at := range scenario.Coordinates(s.Axes, point) {
		values[i] = s.Axes[i].Values[at]
	}
	return values
}

// Pins returns the KEY=VALUE pairs that narrow the sweep to a point.
func (s *Scenario) Pins(point int) []string {
	pins := s.Values(point)
	for i, axis := range s.Axes {
		pins[i] = axis.Key + "=" + pins[i]
	}
	return pins
}

// Describe names a point. It is empty without a sweep.
func (s *Scenario) Describe(point int) string { return strings.Join(s.Pins(point), ", ") }

// Setting returns the value of a key for the first protocol at the first point.
func (s *Scenario) Setting(key string) string {
	for _, e := range s.Protocols[0].Settings {
		if e.Key == key {
			return e.Value
		}
	}
	return ""
}

// MergeLatency adds up one histogram of each trial. It returns nil if none has any.
func MergeLatency(trials []Trial, name string) (*hdrhistogram.Histogram, error) {
	var sum *hdrhistogram.Histogram
	for _, t := range trials {
		encoded, ok := t.Latency[name]
		if !ok {
			continue
		}
		h, err := hdrhistogram.DecodePacked([]byte(encoded))
		if err != nil {
			return nil, fmt.Errorf("the histogram of trial %d is damaged: %w", t.Number, err)
		}
		if sum == nil {
			sum = trial.NewHistogram(10_000 * time.Hour)
		}
		if dropped := h.MergeInto(sum); dropped > 0 {
			return nil, fmt.Errorf("the histogram of trial %d has values out of range", t.Number)
		}
	}
	return sum, nil
}

// Unfinished counts the trials that were planned and have not run.
func (set *Set) Unfinished() (count int) {
	for _, s := range set.Scenarios {
		count += s.Planned - len(s.Trials)
	}
	return count
}

// Violations counts the trials that failed the check.
func (set *Set) Violations() (count int) {
	for _, s := range set.Scenarios {
		for _, t := range s.Trials {
			if t.Failed() {
				count++
			}
		}
	}
	return count
}

// Trials counts those that have run.
func (set *Set) Trials() (count int) {
	for _, s := range set.Scenarios {
		count += len(s.Trials)
	}
	return count
}
