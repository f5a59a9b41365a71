package reports_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/reports"
)

type metrics = map[string]float64

// printed returns the text for two protocols at two points, with three trials of a minute each.
func printed(t *testing.T, focus string, measure func(results.Key) metrics) string {
	s := &results.Scenario{
		Name: "s", Mode: results.Simulated, Focus: []string{focus}, Axes: []scenario.Axis{{Key: "network.loss", Values: []string{"0%", "1%"}}},
		Protocols: []results.Protocol{{Label: "a"}, {Label: "b"}},
	}
	for i := range 12 {
		key := results.Key{Point: i / 6, Protocol: i / 3 % 2, Number: 1 + i%3}
		s.Trials = append(s.Trials, results.Trial{Key: key, Window: time.Minute, Recovered: true, Metrics: measure(key)})
	}
	report, err := reports.New(&results.Set{Scenarios: []*results.Scenario{s}}, reports.Options{})
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	return text.String()
}

func TestServingABacklogIsNoWinButFallingBehindIsALoss(t *testing.T) {
	text := printed(t, "throughput_ops", func(k results.Key) metrics {
		return metrics{"offered_ops": 1000, "throughput_ops": [2][2]float64{{1000, 1020}, {1000, 900}}[k.Point][k.Protocol]}
	})
	assert.Contains(t, text, "a is better at network.loss=1%; no detectable difference at network.loss=0%")
}

func TestASweepSaysWhatItsKeyCostsEachProtocol(t *testing.T) {
	text := printed(t, "p99_ms", func(k results.Key) metrics { return metrics{"p99_ms": float64(2 + k.Point*k.Protocol)} })
	assert.Contains(t, text, "as network.loss goes from 0% to 1%: a 2 ms to 2 ms, no detectable change; b 2 ms to 3 ms, ratio 1.5 ")
}

func TestPhasesAddUpWhereOnlySomeTrialsHaveThem(t *testing.T) {
	text := printed(t, "downtime_ms", func(k results.Key) metrics {
		if k.Number == 1 {
			return metrics{"downtime_ms": 300, "detection_ms": 280, "voting_ms": 20}
		}
		return metrics{"downtime_ms": 3}
	})
	assert.Contains(t, text, "in the 4 of 12 trials that had one")
	assert.Regexp(t, `280 +20 +300\n`, text)
}

func TestNoFalseElectionIsABoundAndNotAZero(t *testing.T) {
	text := printed(t, "false_elections_per_hour", func(results.Key) metrics { return metrics{"false_elections_per_hour": 0} })
	assert.Contains(t, text, "0 (<60)")
}
