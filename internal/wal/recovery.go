package wal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func (l *Log) readCheckpoint() (checkpoint, error) {
	data, err := os.ReadFile(l.path(checkpointName))
	if errors.Is(err, fs.ErrNotExist) {
		return checkpoint{segment: 1}, nil
	} else if err != nil {
		return checkpoint{}, err
	}
	end := len(data) - 4
	if end < 16 || crc32.Checksum(data[:end], castagnoli) != le.Uint32(data[end:]) {
		return checkpoint{}, damaged("the checkpoint fails its checksum")
	}
	return checkpoint{segment: le.Uint64(data), record: le.Uint64(data[8:]), data: data[16:end]}, nil
}

// replay gathers the records after a checkpoint.
type replay struct {
	records [][]byte
	// next numbers the record that is expected.
	next uint64
}

// segment reads frames until the first that is not whole, and returns its offset.
func (r *replay) segment(file []byte, number uint64) (offset int, ended bool, err error) {
	for !ended {
		f, whole := frameAt(file, number, offset)
		if !whole {
			if vouchedFor(file, number, offset) {
				err = damaged("segment %d has changed at byte %d", number, offset)
			}
			return offset, false, err
		}
		if f.kind == recordsFrame && f.first > r.next {
			return offset, false, damaged("records are missing before byte %d of segment %d", offset, number)
		}
		for record, body := f.first, f.body; len(body) > 0; record++ {
			data, isCheckpoint, rest, ok := nextRecord(body)
			if body = rest; !ok {
				return offset, false, damaged("segment %d has a broken record at byte %d", number, offset)
			}
			if record < r.next {
				continue
			}
			if isCheckpoint {
				r.records = nil
			}
			r.records, r.next = append(r.records, data), record+1
		}
		offset, ended = offset+headerSize+len(f.body), f.kind == endFrame
	}
	return offset, true, nil
}

func (l *Log) recover() ([][]byte, error) {
	numbers, err := segmentNumbers(l.dir)
	if len(numbers) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, damaged("this node has run before, but its disk has been wiped")
	} else if err != nil {
		return nil, err
	}
	c, err := l.readCheckpoint()
	if err != nil {
		return nil, err
	}
	r := replay{next: c.record}
	if c.data != nil {
		r.records = [][]byte{c.data}
	}
	for l.number = c.segment; ; l.number++ {
		if !slices.Contains(numbers, l.number) {
			return nil, damaged("segment %d is missing", l.number)
		}
		file, err := os.ReadFile(l.segmentPath(l.number))
		if err != nil {
			return nil, err
		}
		offset, ended, err := r.segment(file, l.number)
		if err != nil {
			return nil, err
		}
		if !ended {
			l.offset, l.next = int64(offset), r.next
			return r.records, l.resume(file, numbers[len(numbers)-1])
		}
	}
}

// resume cuts the torn tail off the present segment, whose content is file.
func (l *Log) resume(file []byte, last uint64) (err error) {
	if last > l.number {
		// A crash in mid-rotation leaves one more segment, with nothing in it.
		next, err := os.ReadFile(l.segmentPath(last))
		if _, used := frameAt(next, last, 0); used || last > l.number+1 || err != nil {
			return errors.Join(err, damaged("segment %d has lost its end", l.number))
		}
		if err := os.Remove(l.segmentPath(last)); err != nil {
			return err
		}
	}
	free, _ := filepath.Glob(l.path("*.free")) // at worst they stay
	for _, path := range free {
		err = errors.Join(err, l.retire(path))
	}
	if err != nil {
		return err
	}
	if l.segment, err = os.OpenFile(l.segmentPath(l.number), os.O_WRONLY, 0); err != nil {
		return err
	}
	// A frame behind a lost seal must not come back to life when the seal's place is written again.
	// The sync also covers what a killed process left in the page cache, which now counts as durable.
	_, err = l.segment.WriteAt(make([]byte, min(2*headerSize, len(file)-int(l.offset))), l.offset)
	return errors.Join(err, datasync(l.segment), syncDir(l.dir))
}
