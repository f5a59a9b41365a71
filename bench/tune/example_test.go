package tune_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/bench/tune"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/replog"
)

func ExampleRun() {
	const question = `
hardware: ideal
network.delay: 1ms
workload.rate: 2000
trials: 1
warmup: 50ms
duration: 200ms
tune:
  minimize: msgs_per_op
  subject_to: ["p99_ms < 5"]
  search: {batch.linger: [0s, 1ms, 2ms, 4ms]}`
	s, err := scenario.Parse("linger.yaml", question, []replog.Protocol{multipaxos.Protocol()})
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := tune.Run(context.Background(), s, tune.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Met(), outcome.Results.Searches[0].Winner)
	// Output: true [2ms]
}
