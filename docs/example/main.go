// Command primary is quorumlab with one more protocol.
package main

import (
	"github.com/quorumlab/quorumlab/cmd/cli"
	"github.com/quorumlab/quorumlab/raftadapter"
)

func main() { cli.Main(protocol, raftadapter.Protocol()) }
