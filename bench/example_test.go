package bench_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quorumlab/quorumlab/bench"
	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

func ExampleRun() {
	protocols := []replog.Protocol{multipaxos.Protocol(), raftadapter.Protocol()}
	s, err := scenario.Load("latency", protocols, "hardware=ideal", "network.delay=5ms", "workload.rate=100")
	if err != nil {
		log.Fatal(err)
	}
	set, err := bench.Run(context.Background(), s)
	if err != nil {
		log.Fatal(err)
	}
	run := set.Scenarios[0]
	c := results.Compare(run.At(0, 0), run.At(0, 1), "p50_ms")
	fmt.Printf("%.0f ms against %.0f ms; do they differ? %t\n", c.A, c.B, c.Differs)
	// Output: 10 ms against 10 ms; do they differ? false
}
