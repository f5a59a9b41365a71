package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quorumlab/quorumlab/bench/verify"
	"github.com/quorumlab/quorumlab/multipaxos"
)

func ExampleRun() {
	summary, err := verify.Run(context.Background(), multipaxos.Protocol(), verify.Options{First: 1, Count: 20})
	if err != nil {
		log.Fatal(err)
	}
	if f := summary.Failure; f != nil {
		fmt.Printf("seed %d: %s\n%s", f.Seed, f.Problem, f.Scenario)
	}
	fmt.Println(summary.Seeds, "seeds passed")
	// Output: 20 seeds passed
}
