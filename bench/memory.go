package bench

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"github.com/quorumlab/quorumlab/bench/scenario"
)

// Most heaps here are small, and some protocols allocate a lot. The ballast is never touched, so it
// spaces out their collections without taking memory, and without inflating a large heap.
var ballast = make([]byte, 48<<20)

// MemoryLimit returns the bytes that trials may use together: nine tenths of the container's or the
// machine's memory, or GOMEMLIMIT if that is lower.
func MemoryLimit() int64 { return memoryLimit() }

var memoryLimit = sync.OnceValue(func() int64 {
	runtime.KeepAlive(ballast)        // its one use
	limit := debug.SetMemoryLimit(-1) // a negative one only reads it
	if machine, err := memlimit.ApplyRatio(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem), 0.9)(); err == nil {
		limit = min(limit, int64(machine))
	}
	return limit
})

var memory = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(MemoryLimit()) })

// need returns the memory that a trial of a setting takes on this machine.
func (o Options) need(setting *scenario.Setting) (int64, error) {
	if o.Live != nil && len(o.Live.Hosts) > 0 {
		return 0, nil
	}
	return setting.Memory(o.Live != nil, MemoryLimit())
}

// reserve waits until there is memory for a trial, so that large ones do not run on every core.
func (o Options) reserve(ctx context.Context, setting *scenario.Setting) (release func(), err error) {
	need, err := o.need(setting)
	if err != nil {
		return nil, err
	}
	need = min(2*need, MemoryLimit()) // the collector lets a heap double
	return func() { memory().Release(need) }, memory().Acquire(ctx, need)
}
