package scenario_test

import (
	"fmt"

	"github.com/quorumlab/quorumlab/bench/scenario"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

func ExampleParse() {
	protocols := []replog.Protocol{raftadapter.Protocol()}
	s, _ := scenario.Parse("mine.yaml", "sweep: {nodes: [3, 5], batch.size: [1, 8, 64]}", protocols, "nodes=5")
	fmt.Println(s.Points(), "points")

	_, err := scenario.Parse("mine.yaml", "nodes: 3\ndisk: {fsync: 2ms}", protocols)
	fmt.Println(err)
	// Output:
	// 3 points
	// mine.yaml:2: disk.fsync: unknown key; did you mean disk.sync? (quorumlab list keys has them all)
}
