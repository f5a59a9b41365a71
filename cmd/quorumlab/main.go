// Command quorumlab compares Multi-Paxos with etcd/raft, in simulation and live.
package main

import (
	"github.com/quorumlab/quorumlab/cmd/cli"
	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/multipaxos/basicpaxos"
	"github.com/quorumlab/quorumlab/raftadapter"
)

func main() { cli.Main(multipaxos.Protocol(), raftadapter.Protocol(), basicpaxos.Protocol()) }
