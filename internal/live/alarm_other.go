//go:build !linux

package live

import "time"

// alarm is Go's own timer. The lateness columns of a run show how well it did.
type alarm struct {
	timer  *time.Timer
	closed chan struct{}
}

func newAlarm() (*alarm, error) { return &alarm{time.NewTimer(time.Hour), make(chan struct{})}, nil }

func (a *alarm) set(after time.Duration) { a.timer.Reset(after) }

func (a *alarm) wait() bool {
	select {
	case <-a.timer.C:
		return true
	case <-a.closed:
		return false
	}
}

func (a *alarm) close() { close(a.closed) }
