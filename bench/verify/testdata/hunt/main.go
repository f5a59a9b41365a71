// Command hunt is verify without the rest of the program, so that it builds quickly around a
// planted fault. It prints the summary as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"

	"github.com/quorumlab/quorumlab/bench/verify"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/multipaxos/basicpaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
	"github.com/quorumlab/quorumlab/replog"
)

func main() {
	first, count := flag.Uint64("first", 1, "the first seed"), flag.Int("seeds", 1000, "how many")
	flag.Parse()
	protocols := map[string]replog.Protocol{"multipaxos": multipaxos.Protocol(), "raft": raftadapter.Protocol(), "basicpaxos": basicpaxos.Protocol()}
	summary, err := verify.Run(context.Background(), protocols[flag.Arg(0)], verify.Options{First: *first, Count: *count})
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(summary)
	}
	if err != nil {
		log.Fatal(err)
	}
}
