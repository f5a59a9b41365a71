package trial

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Panicked describes a panic that is being recovered, with the calls that led to it. It leaves out
// addresses and folders, so that it is the same on every machine.
func Panicked(cause any) error {
	const shown = 4
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters)]) // past itself and the deferred caller
	var calls []string
	for more := true; more && len(calls) < shown; {
		var f runtime.Frame
		if f, more = frames.Next(); !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/") {
			calls = append(calls, fmt.Sprintf("%s (%s:%d)", path.Base(f.Function), path.Base(f.File), f.Line))
		}
	}
	return fmt.Errorf("panic: %v, in %s", cause, strings.Join(calls, ", called from "))
}
