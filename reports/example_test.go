package reports_test

import (
	"log"
	"os"
	"strings"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports"
)

func ExampleNew() {
	const output = `
BenchmarkCore/protocol=old 1 200 ns/op
BenchmarkCore/protocol=old 1 204 ns/op
BenchmarkCore/protocol=new 1 100 ns/op
BenchmarkCore/protocol=new 1 102 ns/op`
	set, err := results.ReadBench(strings.NewReader(output), "bench.txt")
	if err != nil {
		log.Fatal(err)
	}
	report, err := reports.New(set, reports.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := report.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// == core (real time, in one process)
	//
	// Means over trials, ± half the 95% interval:
	//   protocol  ns_per_op  trials
	//   old       202 ±25    2
	//   new       101 ±13    2
	//
	// - Time per operation: old 202 ns, new 101 ns; ratio 2 (95% interval 2 to 2): new is 50% lower.
}
