package replogtest_test

import (
	"fmt"

	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog/replogtest"
)

func ExamplePlay() {
	_, err := replogtest.Play(raftadapter.Protocol(), `nodes 3
		run 2s *
		let old leader
		propose old a
		settle old
		note A leader that nobody hears commits nothing.
		expect applied *
		run 2s *
		expect applied * a`)
	fmt.Println(err)
	// Output: <nil>
}
