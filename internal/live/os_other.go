//go:build !unix

package live

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// A live run needs inherited sockets and job control, so Options.Check refuses it here.
const supported = false

func setPaused(*os.Process, bool) error     { return errors.ErrUnsupported }
func cpuTime() time.Duration                { return 0 }
func tryWrite(syscall.RawConn, []byte) int  { return 0 }
func childAttributes() *syscall.SysProcAttr { return nil }
