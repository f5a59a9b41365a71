//go:build unix && !linux

package live

import "syscall"

// childAttributes keeps Ctrl-C from the replicas. A replica exits when its input closes, and the
// system wakes a paused one whose process group is orphaned.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
