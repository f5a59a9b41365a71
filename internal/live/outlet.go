package live

import (
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/quorumlab/quorumlab/internal/dense"
)

// maxBacklog is what may wait for a peer that does not read. Later frames are lost.
const maxBacklog = 128 << 20

// outlet is the sending side of a connection. A turn fills it, and flush hands the bytes to the
// socket on the spot if it takes them, so the usual send wakes no goroutine. All methods but
// drain run under the loop's lock.
type outlet struct {
	conn *net.TCPConn
	raw  syscall.RawConn
	// filling holds this turn's frames. The last starts at open.
	filling []byte
	open    int

	mu sync.Mutex
	// backlog is what the socket has refused so far. While draining, a goroutine is writing it.
	backlog  backlog
	draining bool
}

func (o *outlet) attach(conn *net.TCPConn) {
	o.conn = conn
	o.raw, _ = conn.SyscallConn() // it fails only for a nil connection
}

// frame starts a frame, and the caller appends its body to filling.
func (o *outlet) frame(kind frameType, tag byte, due time.Duration) {
	o.finish()
	o.open = len(o.filling)
	o.filling = le.AppendUint64(append(o.filling, 0, 0, 0, 0, byte(kind), tag), uint64(due))
}

// extend is frame, unless the last frame has the same header and room to spare.
func (o *outlet) extend(kind frameType, tag byte, due time.Duration) {
	last := o.filling[o.open:]
	if len(last) == 0 || len(last) > fullFrame || last[4] != byte(kind) || last[5] != tag || le.Uint64(last[6:]) != uint64(due) {
		o.frame(kind, tag, due)
	}
}

func (o *outlet) send(kind frameType, tag byte, due time.Duration, body []byte) {
	o.frame(kind, tag, due)
	o.filling = append(dense.Reserve(o.filling, len(body)), body...)
}

func (o *outlet) finish() {
	if last := o.filling[o.open:]; len(last) > 0 {
		le.PutUint32(last, uint32(len(last)-frameHeader))
	}
}

// congested reports whether frames that may be lost should be.
func (o *outlet) congested() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog.bytes > maxBacklog
}

// flush keeps the frames of an outlet that is not yet attached.
func (o *outlet) flush() {
	if len(o.filling) == 0 || o.conn == nil {
		return
	}
	o.finish()
	data := o.filling
	o.filling, o.open = o.filling[:0], 0
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.draining {
		if data = data[tryWrite(o.raw, data):]; len(data) == 0 {
			return
		}
		o.draining = true
		go o.drain()
	}
	o.backlog.push(data)
}

func (o *outlet) drain() {
	var chunk []byte
	for {
		o.mu.Lock()
		chunk = o.backlog.next(chunk)
		o.draining = chunk != nil
		o.mu.Unlock()
		if chunk == nil {
			return
		}
		if _, err := o.conn.Write(chunk); err != nil {
			_ = o.conn.Close() // its reader notices
		}
	}
}
