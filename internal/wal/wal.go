// Package wal is the write-ahead log of a live node.
//
// Records go into segments that are filled with zeros beforehand, so that a sync has no metadata
// to write. Each sync is one checksummed frame. After it comes a seal, which shows that the frame
// was once whole: so a torn tail, which is cut off, can be told from damage, which is an error.
// Background checkpoints go to a file of their own, and free the segments before them.
package wal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/quorumlab/quorumlab/replog"
)

// ErrDamaged marks synced data that is missing or has changed.
var ErrDamaged = errors.New("the write-ahead log is damaged, so this node must be replaced")

// Log is one node's records. Append and Take must not overlap each other, and calls of Commit
// must not overlap each other.
type Log struct {
	dir string
	// filling collects records, and next numbers the one to come.
	filling, spare *Batch
	next           uint64

	segment *os.File
	number  uint64
	offset  int64
	size    int64

	// The janitor prepares segments and writes checkpoints, off the path of commits.
	prepared    chan error
	taken       chan struct{}
	checkpoints chan checkpoint
	janitor     sync.WaitGroup
	failure     chan error
	quit        chan struct{}
	// recycled hands an old segment's file to the preparer, which then need not write zeros.
	recycled chan string
}

// Batch is the records of one sync.
type Batch struct {
	// frame starts with room for its header.
	frame      []byte
	first      uint64
	checkpoint *checkpoint
}

// Open returns the log in dir with the records that survived, from the last checkpoint on.
// Fresh says that the node has never run. If it has, an empty dir is an error: a node that has
// forgotten its votes must not vote again.
func Open(dir string, fresh bool) (*Log, [][]byte, error) { return open(dir, fresh, 16<<20) }

// maxRecycled covers the segments that one checkpoint frees under the heaviest load. With fewer,
// some would be deleted and others filled with zeros, which doubles what the disk must write.
const maxRecycled = 16

func open(dir string, fresh bool, segmentSize int64) (*Log, [][]byte, error) {
	l := &Log{
		dir: dir, size: segmentSize, prepared: make(chan error), checkpoints: make(chan checkpoint, 1),
		failure: make(chan error, 1), quit: make(chan struct{}), taken: make(chan struct{}, 1), recycled: make(chan string, maxRecycled),
	}
	var records [][]byte
	var err error
	if fresh {
		err = l.create()
	} else {
		records, err = l.recover()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", dir, err)
	}
	l.filling, l.spare = &Batch{frame: make([]byte, headerSize), first: l.next}, &Batch{frame: make([]byte, headerSize)}
	l.janitor.Go(l.prepareSegments)
	l.janitor.Go(l.writeCheckpoints)
	return l, records, nil
}

func (l *Log) create() error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	if old, err := segmentNumbers(l.dir); err != nil || len(old) > 0 {
		return errors.Join(err, errors.New("a new node cannot start on another's log"))
	}
	if err := errors.Join(l.zeroFill(), syncDir(filepath.Dir(l.dir))); err != nil {
		return err
	}
	return l.enterSegment()
}

// Append adds a write to the next batch.
func (l *Log) Append(w replog.Write) {
	if w.Checkpoint && !w.Sync {
		l.filling.checkpoint = &checkpoint{record: l.next, data: w.Data, state: w.State}
		return
	}
	l.filling.frame = appendRecord(l.filling.frame, w)
	l.next++
}

// Take returns all that has been appended. The previous batch must have been committed.
func (l *Log) Take() *Batch {
	l.filling, l.spare = l.spare, l.filling
	*l.filling = Batch{frame: l.filling.frame[:headerSize], first: l.next}
	return l.spare
}

// Commit makes a batch durable, and calls durable as soon as it is. After an error nothing is
// known of the file, so the node must stop.
func (l *Log) Commit(b *Batch, durable func()) error {
	select {
	case err := <-l.failure:
		return err
	default:
	}
	if l.offset > 0 && l.offset+int64(len(b.frame))+2*headerSize > l.size {
		if err := l.rotate(); err != nil {
			return fmt.Errorf("starting a segment: %w", err)
		}
	}
	if err := l.writeFrame(b.frame, recordsFrame, b.first); err != nil {
		return err
	}
	if err := datasync(l.segment); err != nil {
		return fmt.Errorf("syncing %s: %w", l.segment.Name(), err)
	}
	if c := b.checkpoint; c != nil {
		c.segment = l.number
		select {
		case <-l.checkpoints: // a newer one makes it needless
		default:
		}
		l.checkpoints <- *c
	}
	durable()
	return l.writeMark(sealFrame)
}

func (l *Log) writeMark(kind frameKind) error {
	var mark [headerSize]byte
	return l.writeFrame(mark[:], kind, 0)
}

func (l *Log) writeFrame(frame []byte, kind frameKind, first uint64) error {
	sealHeader(frame, kind, first, l.number, l.offset)
	_, err := l.segment.WriteAt(frame, l.offset)
	l.offset += int64(len(frame))
	return err
}

// Close stops the background work. It syncs nothing.
func (l *Log) Close() error {
	close(l.quit)
	l.janitor.Wait()
	return l.segment.Close()
}
