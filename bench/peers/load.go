package main

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"
)

const keys = 1000

// store is the peers' state machine. A command is a value whose first bytes are its key.
type store [keys][]byte

func (s *store) put(command []byte) {
	slot := &s[binary.LittleEndian.Uint32(command)]
	*slot = append((*slot)[:0], command...)
}

func (s *store) save(w io.Writer) error {
	_, err := w.Write(slices.Concat(s[:]...))
	return err
}

var errNoRestore = errors.New("no node restarts or falls a snapshot behind in this benchmark")

// drive keeps the load outstanding through a library's asynchronous interface, which is its
// fastest. Propose returns a function that waits for the commit.
func drive(l load, propose func(command []byte) (wait func() error, err error)) (measurement, error) {
	type pending struct {
		since time.Time
		wait  func() error
	}
	lanes := make([]*hdrhistogram.Histogram, min(4, l.outstanding))
	start := time.Now().Add(l.warmup)
	end := start.Add(l.window)
	var group errgroup.Group
	for i := range lanes {
		lanes[i] = hdrhistogram.New(1, int64(time.Hour), 3)
		group.Go(func() (err error) {
			window := make([]pending, l.outstanding/len(lanes))
			for at := 0; err == nil; at = (at + 1) % len(window) {
				p := &window[at]
				if p.wait != nil {
					err = p.wait()
				}
				now := time.Now()
				if err != nil || now.After(end) {
					break
				}
				if p.wait != nil && now.After(start) {
					_ = lanes[i].RecordValue(int64(now.Sub(p.since))) // it is in range
				}
				command := make([]byte, l.bytes)
				binary.LittleEndian.PutUint32(command, rand.Uint32N(keys))
				p.since = now
				p.wait, err = propose(command)
			}
			return err
		})
	}
	err := group.Wait()
	all := lanes[0]
	for _, lane := range lanes[1:] {
		all.Merge(lane)
	}
	return measurement{float64(all.TotalCount()) / l.window.Seconds(), float64(all.ValueAtPercentile(50)) / 1e6, float64(all.ValueAtPercentile(99)) / 1e6}, err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// awaitLeader polls until find names one.
func awaitLeader(find func() (index int, ok bool)) (int, error) {
	for range 2000 {
		if index, ok := find(); ok {
			return index, nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return 0, errors.New("no leader was elected")
}
