package wal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/quorumlab/quorumlab/internal/dense"
	"github.com/quorumlab/quorumlab/replog"
)

// A frame's header is the magic, the kind, the body's length, the number of its first record, the
// body's checksum, and its own. Its own also covers the frame's place, so that neither a value
// that looks like a frame nor the leftovers in a recycled segment can pass for one.
const (
	magic      = "\xf1QL"
	headerSize = 3 + 1 + 8 + 8 + 4 + 4
)

type frameKind byte

const (
	recordsFrame frameKind = iota
	sealFrame              // the frame before it has been synced
	endFrame               // the log goes on in the next segment
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	le         = binary.LittleEndian
)

type frame struct {
	kind  frameKind
	first uint64
	body  []byte
}

func headerSum(header []byte, segment uint64, offset int64) uint32 {
	place := (segment<<40 ^ uint64(offset)) * 0x9e3779b97f4a7c15
	return crc32.Update(uint32(place>>32), castagnoli, header[:headerSize-4])
}

// sealHeader fills in the room at the start of data.
func sealHeader(data []byte, kind frameKind, first, segment uint64, offset int64) {
	copy(data, magic)
	data[3] = byte(kind)
	le.PutUint64(data[4:], uint64(len(data)-headerSize))
	le.PutUint64(data[12:], first)
	le.PutUint32(data[20:], crc32.Checksum(data[headerSize:], castagnoli))
	le.PutUint32(data[24:], headerSum(data, segment, offset))
}

// frameAt returns the whole frame at an offset of a segment, if there is one.
func frameAt(file []byte, segment uint64, offset int) (frame, bool) {
	data := file[offset:]
	if len(data) < headerSize || string(data[:3]) != magic || le.Uint32(data[24:]) != headerSum(data, segment, int64(offset)) ||
		le.Uint64(data[4:]) > uint64(len(data)-headerSize) {
		return frame{}, false
	}
	f := frame{frameKind(data[3]), le.Uint64(data[12:]), data[headerSize : headerSize+le.Uint64(data[4:])]}
	return f, crc32.Checksum(f.body, castagnoli) == le.Uint32(data[20:])
}

// vouchedFor reports whether a later frame shows that the one at offset was synced. A seal is not
// synced itself, so if it is the first loss, the frame right after it proves nothing.
func vouchedFor(file []byte, segment uint64, offset int) bool {
	for at := offset + headerSize + 1; at < len(file); at++ {
		skip := bytes.Index(file[at:], []byte(magic))
		if skip < 0 {
			break
		}
		at += skip
		if _, whole := frameAt(file, segment, at); whole {
			return true
		}
	}
	return false
}

// A record is its length, doubled and plus one for a checkpoint, and its bytes.
func appendRecord(to []byte, w replog.Write) []byte {
	header := uint64(len(w.Data)+len(w.State)) << 1
	if w.Checkpoint {
		header++
	}
	to = dense.Reserve(to, binary.MaxVarintLen64+len(w.Data)+len(w.State))
	return append(append(binary.AppendUvarint(to, header), w.Data...), w.State...)
}

func nextRecord(body []byte) (data []byte, isCheckpoint bool, rest []byte, ok bool) {
	header, n := binary.Uvarint(body)
	if n <= 0 || header>>1 > uint64(len(body)-n) {
		return nil, false, nil, false
	}
	end := n + int(header>>1)
	return body[n:end], header&1 != 0, body[end:], true
}
