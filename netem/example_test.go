package netem_test

import (
	"fmt"
	"time"

	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
)

func ExamplePort_Send() {
	link := netem.Link{Delay: netem.Fixed(5 * time.Millisecond)}
	machine := netem.Machine{Rate: 1514e3} // a full packet a millisecond
	hardware := netem.Hardware{Machines: []netem.Machine{machine, machine}, Links: [][]netem.Link{{link, link}, {link, link}}}
	port := netem.NewPort(&hardware, 1, 42)
	for range 2 {
		transit := port.Send(0, 2, replog.Append, 10*netem.PacketPayload)
		fmt.Println("leaves at", transit.Departs, "and arrives at", transit.Arrivals[0])
	}
	// Output:
	// leaves at 10ms and arrives at 15ms
	// leaves at 20ms and arrives at 25ms
}
