package live

import "syscall"

// childAttributes keeps Ctrl-C from the replicas. A replica exits when its input closes, and a
// paused one is woken to see that.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGCONT}
}
