package multipaxos_test

import (
	"fmt"
	"log"

	"github.com/quorumlab/quorumlab/multipaxos"
	"github.com/quorumlab/quorumlab/replog"
)

// An entry is applied on every replica, and again after a restart, so applying it must have no
// effect outside. It records an intent. A worker carries that out under an idempotency key, by
// which the outside world knows a repeat.
func Example_outsideEffects() {
	protocol := multipaxos.Protocol()
	var disk [][]byte
	var intents []replog.Entry
	drive := func(r replog.Replica) {
		for busy := true; busy; {
			out := r.Drain(0)
			for _, e := range out.Committed {
				intents = append(intents, replog.Entry{Index: e.Index, Data: append([]byte(nil), e.Data...)})
			}
			for _, w := range out.Writes {
				disk = append(disk, append([]byte(nil), w.Data...))
			}
			if busy = len(out.Writes) > 0; busy {
				r.Synced(0, out.Writes[len(out.Writes)-1].Seq)
			}
		}
	}
	start := func() replog.Replica {
		cfg := protocol.DefaultConfig(1, 1)
		cfg.CampaignFirst, intents = true, nil
		r, err := protocol.Open(cfg, disk)
		if err != nil {
			log.Fatal(err)
		}
		r.Wake(0)
		drive(r)
		return r
	}
	paid := map[uint64]bool{} // the bank's record of keys
	work := func() {
		for _, intent := range intents {
			fmt.Printf("%s: a repeat? %t\n", intent.Data, paid[intent.Index])
			paid[intent.Index] = true
		}
	}

	r := start()
	if err := r.Propose(0, []byte("pay invoice 7")); err != nil {
		log.Fatal(err)
	}
	drive(r)
	work()
	start() // after a crash
	work()
	// Output:
	// pay invoice 7: a repeat? false
	// pay invoice 7: a repeat? true
}
