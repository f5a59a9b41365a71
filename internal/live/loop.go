package live

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/quorumlab/quorumlab/internal/timeq"
	"github.com/quorumlab/quorumlab/replog"
)

// clock is the trial's time.
type clock struct {
	zero time.Time
	// shared says that all processes of the run have the same clock.
	shared bool
}

func (c clock) now() time.Duration { return time.Since(c.zero) }

// stamp returns a frame's due field for an emulated arrival time. The receiver holds the frame
// back, so one that is on the wire outlives its sender. With a shared clock the real transit is
// part of the emulated delay. Between machines it comes on top.
func (c clock) stamp(now, arrives time.Duration) time.Duration {
	switch {
	case arrives <= now:
		return 0
	case c.shared:
		return arrives
	default:
		return arrives - now
	}
}

// actor is the passive code that a loop drives.
type actor interface {
	// receive returns an error for a frame that should cost its sender the connection.
	receive(now time.Duration, f frame) error
	// finishTurn sends what the turn produced, and returns when the next is due at the latest.
	finishTurn(now time.Duration) time.Duration
}

// loop runs an actor in turns. Whichever goroutine has an input takes the lock and runs the turn
// itself, as a hand-over to one goroutine would add a wake-up to every hop.
type loop struct {
	mu sync.Mutex
	clock
	actor actor
	alarm *alarm
	armed time.Duration
	held  timeq.Queue[*frame]
	// late is how long after their time held frames were released.
	late    lateness
	stopped bool
}

// begin starts the clock's turns.
func (l *loop) begin(c clock) {
	l.clock, l.armed = c, replog.Never
	go func() {
		for l.alarm.wait() {
			l.turn(func(time.Duration) { l.armed = replog.Never })
		}
	}()
}

func (l *loop) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	l.alarm.close()
}

func (l *loop) turn(input func(now time.Duration)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	now := l.now()
	for l.held.Next() <= now {
		l.late.record(now - l.held.Next())
		f := l.held.Pop()
		_ = l.actor.receive(now, *f) // a bad one is dropped, as its connection is no longer at hand
		f.body = nil
	}
	input(now)
	// A deadline that only moves later, like a follower's, leaves the alarm alone.
	if next := min(l.actor.finishTurn(now), l.held.Next()); next < l.armed {
		l.armed = next
		l.alarm.set(next - l.now())
	}
}

// read feeds a connection's frames to the actor until either side fails.
func (l *loop) read(conn io.Reader, from replog.ID, limit int) error {
	return readFrames(conn, limit, func(frames []frame) (err error) {
		l.turn(func(now time.Duration) {
			for i := 0; i < len(frames) && err == nil; i++ {
				frames[i].from = from
				err = l.arrive(now, frames[i])
			}
		})
		return err
	})
}

func (l *loop) arrive(now time.Duration, f frame) error {
	if f.due == 0 {
		return l.actor.receive(now, f)
	}
	if !l.shared {
		f.due += now
	}
	if f.due <= now {
		l.late.record(now - f.due)
		return l.actor.receive(now, f)
	}
	held := f
	held.body = bytes.Clone(f.body)
	l.held.Push(f.due, &held)
	return nil
}

// lateness is a histogram of how far behind its plan something ran.
type lateness struct{ histogram *hdrhistogram.Histogram }

func (l *lateness) record(late time.Duration) {
	if l.histogram == nil {
		l.histogram = hdrhistogram.New(1000, int64(time.Hour), 2)
	}
	_ = l.histogram.RecordValue(int64(min(late, time.Hour))) // it is in range
}

// p99 is zero if nothing was planned.
func (l *lateness) p99() time.Duration {
	if l.histogram == nil {
		return 0
	}
	return time.Duration(l.histogram.ValueAtPercentile(99))
}
