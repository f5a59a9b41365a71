package live

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/quorumlab/quorumlab/internal/wal"
	"github.com/quorumlab/quorumlab/replog"
)

// redialPause spaces the attempts to reach a peer.
const redialPause = 5 * time.Millisecond

// ServeReplica is the whole life of a replica process, which a launcher has started with a boot
// on its input and its port as descriptor 3. It returns when the input closes, as it does when the
// launcher dies.
func ServeReplica(protocols []replog.Protocol) error {
	signal.Ignore(syscall.SIGHUP)
	r := &replica{protocols: protocols, opened: make(chan struct{}), syncs: make(chan *wal.Batch, 1), run: &outlet{}}
	r.actor = r
	if err := json.NewDecoder(os.Stdin).Decode(&r.boot); err != nil {
		return err
	}
	listener, err := net.FileListener(os.NewFile(3, "port"))
	if err != nil {
		return err
	}
	if r.alarm, err = newAlarm(); err != nil {
		return err
	}
	r.peers, r.bulk = make([]*outlet, len(r.Addresses)), make([]*outlet, len(r.Addresses))
	go r.accept(listener)
	_, _ = io.Copy(io.Discard, os.Stdin) // an error is as good as the end
	r.stop()
	// A launcher that was killed cannot tidy up. The last replica takes the run's folder along.
	err = os.RemoveAll(r.Dir)
	_ = os.Remove(filepath.Dir(r.Dir))
	return err
}

func (r *replica) accept(listener net.Listener) {
	var hasRun atomic.Bool
	wanted := func(c caller) bool {
		return c.role == peerRole && c.id != replog.None && int(c.id) <= len(r.Addresses) || c.role == clientRole && !hasRun.Swap(true)
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(redialPause) // out of descriptors, perhaps
			continue
		}
		go func() {
			// Whatever goes wrong on a connection ends that connection alone.
			defer func() { _ = conn.Close() }()
			switch who, err := admit(conn, r.Key, wanted); {
			case err != nil:
			case who.role == peerRole:
				<-r.opened
				_ = r.read(conn, who.id, maxPeerFrame)
			default:
				_ = r.serveRun(conn.(*net.TCPConn))
			}
		}()
	}
}

// serveRun gets ready, waits for the order to open, and then serves the run's clients.
func (r *replica) serveRun(conn *net.TCPConn) (err error) {
	r.run.attach(conn)
	say := func(what report) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.report(what)
		r.run.flush()
	}
	var connected sync.WaitGroup
	r.connectPeers(&connected)
	if r.log, r.records, err = wal.Open(r.Dir, r.Fresh); err != nil {
		say(report{Failure: err.Error()})
		return awaitClose(conn)
	}
	connected.Wait()
	say(report{Ready: true})

	var first order
	if err := readControl(conn, &first); err != nil || first.Open == nil {
		return errors.Join(err, errBadFrame)
	}
	r.mu.Lock()
	err = r.open(first.Open)
	r.mu.Unlock()
	if err != nil {
		say(report{Failure: err.Error()})
		return awaitClose(conn)
	}
	go r.commit()
	r.turn(func(time.Duration) {})
	close(r.opened)
	return r.read(conn, replog.None, maxClientFrame)
}

func awaitClose(conn net.Conn) error {
	_, err := io.Copy(io.Discard, conn)
	return err
}

// connectPeers keeps two connections to each peer. Connected waits for those to the founders.
func (r *replica) connectPeers(connected *sync.WaitGroup) {
	for i, address := range r.Addresses {
		for _, slot := range []**outlet{&r.peers[i], &r.bulk[i]} {
			if i+1 == int(r.ID) {
				continue
			}
			done := func() {}
			if i < r.Founders {
				connected.Add(1)
				done = sync.OnceFunc(connected.Done)
			}
			go r.keepConnected(address, slot, done)
		}
	}
}

func (r *replica) keepConnected(address string, slot **outlet, connected func()) {
	set := func(o *outlet) {
		r.mu.Lock()
		defer r.mu.Unlock()
		*slot = o
	}
	for ; ; time.Sleep(redialPause) {
		conn, err := dial(context.Background(), address, r.Key, caller{peerRole, r.ID})
		if err != nil {
			continue
		}
		o := &outlet{}
		o.attach(conn)
		set(o)
		connected()
		_ = awaitClose(conn) // either way the peer is gone
		set(nil)
		_ = conn.Close()
	}
}
