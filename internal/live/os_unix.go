//go:build unix

package live

import (
	"os"
	"syscall"
	"time"
)

const supported = true

func setPaused(p *os.Process, paused bool) error {
	if paused {
		return p.Signal(syscall.SIGSTOP)
	}
	return p.Signal(syscall.SIGCONT)
}

// cpuTime returns what this process has used.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for oneself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// tryWrite writes what the socket takes without blocking. An error shows at the next real write.
func tryWrite(conn syscall.RawConn, data []byte) (written int) {
	_ = conn.Write(func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), data)
		return true
	})
	return max(0, written)
}
