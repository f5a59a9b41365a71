package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

var protocols = []replog.Protocol{multipaxos.Protocol(), raftadapter.Protocol()}

const ourScenario = `
hardware: ideal
batch: {size: 1024}
election: {timeout: 1s}
workload: {clients: %d, value: %d, keys: %d, timeout: 5s}
warmup: %v
duration: %v
`

func ours() (systems []system) {
	for _, p := range protocols {
		systems = append(systems, system{p.Name, "quorumlab --live", func(ctx context.Context, dir string, l load) (m measurement, err error) {
			s, err := scenario.Parse("peers", fmt.Sprintf(ourScenario, l.outstanding, l.bytes, keys, l.warmup, l.window), []replog.Protocol{p})
			if err != nil {
				return m, err
			}
			setting, err := s.Resolve(0, s.Contestants[0])
			if err != nil {
				return m, err
			}
			trial, err := bench.Options{Live: &bench.LiveOptions{Data: dir}}.RunTrial(ctx, setting, 1)
			if trial.Failed() {
				err = errors.New(trial.Violation)
			}
			return measurement{trial.Metrics["throughput_ops"], trial.Metrics["p50_ms"], trial.Metrics["p99_ms"]}, err
		}})
	}
	return systems
}
