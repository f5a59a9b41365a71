package live

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarm is a timerfd. Go's own timers wake an idle process up to a millisecond late, which is
// more than the delays being emulated.
type alarm struct {
	file *os.File
	fd   int
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	return &alarm{os.NewFile(uintptr(fd), "timerfd"), fd}, err
}

// set replaces the earlier setting.
func (a *alarm) set(after time.Duration) {
	// It fails only on a bad descriptor or time, and zero would disarm it.
	_ = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(1, after)))}, nil)
}

// wait returns false once the alarm is closed.
func (a *alarm) wait() bool {
	var expirations [8]byte
	_, err := a.file.Read(expirations[:])
	return err == nil
}

func (a *alarm) close() { _ = a.file.Close() }
