package verify

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/workload"
)

// history records commands for Porcupine. It ignores the positions that the lab's own check
// relies on, and keeps only who saw which write.
type history struct {
	operations []porcupine.Operation
	// open holds each client's last operation.
	open []int
	// clock counts events, as Porcupine takes equal times to be concurrent.
	clock int64
}

func (*history) Began(time.Duration, workload.Operation) {}
func (*history) Ended(time.Duration, workload.Operation) {}

func (h *history) Sent(c kv.Command) {
	h.clock++
	h.open = dense.Extend(h.open, int(c.Client)+1)
	h.open[c.Client] = len(h.operations)
	// Without an answer it may take effect at any later time, and could have seen anything.
	h.operations = append(h.operations, porcupine.Operation{ClientId: int(c.Client), Input: c, Call: h.clock, Return: math.MaxInt64})
}

func (h *history) Answered(c kv.Command, r kv.Result) {
	h.clock++
	op := &h.operations[h.open[c.Client]]
	op.Output, op.Return = r.Seen, h.clock
}

// register is one key, whose writes return what they replace.
var register = porcupine.Model{
	Partition: func(operations []porcupine.Operation) (parts [][]porcupine.Operation) {
		byKey := map[uint32][]porcupine.Operation{}
		for _, op := range operations {
			key := op.Input.(kv.Command).Key
			byKey[key] = append(byKey[key], op)
		}
		return slices.Collect(maps.Values(byKey))
	},
	Init: func() any { return kv.Stamp(0) },
	Step: func(state, input, output any) (bool, any) {
		fits := output == nil || output == state
		if c := input.(kv.Command); !c.Op.IsRead() {
			return fits, c.Stamp()
		}
		return fits, state
	},
}

func (h *history) judge() (problem string) {
	switch porcupine.CheckOperationsTimeout(register, h.operations, time.Minute) {
	case porcupine.Ok:
		return ""
	case porcupine.Illegal:
		return "Porcupine finds the clients' history not linearizable"
	default:
		return "Porcupine could not judge the clients' history within a minute"
	}
}
