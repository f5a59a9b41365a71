package wal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	preparedName   = "prepared"
	checkpointName = "checkpoint"
)

func (l *Log) path(name string) string { return filepath.Join(l.dir, name) }

func (l *Log) segmentPath(number uint64) string { return l.path(fmt.Sprintf("%012d.log", number)) }

// segmentNumbers lists the segments in order.
func segmentNumbers(dir string) (numbers []uint64, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if name, isLog := strings.CutSuffix(e.Name(), ".log"); isLog {
			if number, err := strconv.ParseUint(name, 10, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers, err
}

func syncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// writeSynced writes a whole file.
func writeSynced(path string, parts ...[]byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = file.Write(parts[i])
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func (l *Log) zeroFill() error {
	// Small writes keep the page cache from using large folios, of which a sync writes all.
	zeros := make([]byte, min(l.size, 4<<10))
	return writeSynced(l.path(preparedName), slices.Repeat([][]byte{zeros}, int(l.size)/len(zeros))...)
}

// prepareSegments keeps one segment ready.
func (l *Log) prepareSegments() {
	for {
		var err error
		select {
		case old := <-l.recycled:
			err = os.Rename(old, l.path(preparedName))
		default:
			err = l.zeroFill()
		}
		select {
		case l.prepared <- err:
			<-l.taken
		case <-l.quit:
			return
		}
	}
}

// enterSegment makes the prepared file the next segment.
func (l *Log) enterSegment() (err error) {
	l.number, l.offset = l.number+1, 0
	if err := os.Rename(l.path(preparedName), l.segmentPath(l.number)); err != nil {
		return err
	}
	l.segment, err = os.OpenFile(l.segmentPath(l.number), os.O_WRONLY, 0)
	return errors.Join(err, syncDir(l.dir))
}

// rotate ends a segment only once the next exists, so an end without a successor is damage.
func (l *Log) rotate() error {
	old := Log{segment: l.segment, number: l.number, offset: l.offset}
	err := <-l.prepared
	if err == nil {
		err = l.enterSegment()
	}
	l.taken <- struct{}{}
	if err != nil {
		return err
	}
	return errors.Join(old.writeMark(endFrame), datasync(old.segment), old.segment.Close())
}

// checkpoint stands for all records before record, which lies in segment or later.
type checkpoint struct {
	segment, record uint64
	// The record is data followed by state.
	data, state []byte
}

func (l *Log) writeCheckpoints() {
	for {
		select {
		case c := <-l.checkpoints:
			if err := l.writeCheckpoint(c); err != nil {
				l.failure <- fmt.Errorf("writing a checkpoint: %w", err)
				return
			}
		case <-l.quit:
			return
		}
	}
}

// A checkpoint file is the segment, the record, the data, and a checksum of them all.
func (l *Log) writeCheckpoint(c checkpoint) error {
	place := le.AppendUint64(le.AppendUint64(nil, c.segment), c.record)
	sum := crc32.Update(crc32.Update(crc32.Checksum(place, castagnoli), castagnoli, c.data), castagnoli, c.state)
	draft := l.path(checkpointName + ".partial")
	if err := writeSynced(draft, place, c.data, c.state, le.AppendUint32(nil, sum)); err != nil {
		return err
	}
	if err := errors.Join(os.Rename(draft, l.path(checkpointName)), syncDir(l.dir)); err != nil {
		return err
	}
	numbers, err := segmentNumbers(l.dir)
	for _, number := range numbers {
		if number < c.segment {
			err = errors.Join(err, l.retire(l.segmentPath(number)))
		}
	}
	return err
}

func (l *Log) retire(segment string) error {
	if len(l.recycled) == cap(l.recycled) {
		return os.Remove(segment)
	}
	if err := os.Rename(segment, segment+".free"); err != nil {
		return err
	}
	l.recycled <- segment + ".free"
	return nil
}
