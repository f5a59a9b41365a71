package live

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

// A frame's header is the body's length, the type, a tag, and when the receiver may look at it.
const frameHeader = 4 + 1 + 1 + 8

type frameType byte

const (
	messageFrame  frameType = iota // a peer's message; the tag is its kind
	requestsFrame                  // commands; the tag is their clients' region
	repliesFrame
	digestsFrame // pairs of an index and a digest
	controlFrame // an order or a report, in JSON
)

const (
	// maxPeerFrame must hold a snapshot.
	maxPeerFrame   = 1<<31 - 1
	maxClientFrame = 2 * kv.MaxValue
	// A frame of requests or replies is closed at this size.
	fullFrame = 1 << 16
)

var (
	le          = binary.LittleEndian
	errBadFrame = errors.New("a frame is malformed or too large")
)

type frame struct {
	kind frameType
	tag  byte
	from replog.ID
	// due carries the emulated delay: see clock.stamp. Zero is at once.
	due  time.Duration
	body []byte
}

// readFrames hands over the frames of each read, which are valid during the call. The buffer
// grows only as bytes arrive, so a false length claims no memory.
func readFrames(r io.Reader, limit int, deliver func([]frame) error) error {
	const usual = 256 << 10
	buffer := make([]byte, 0, 4<<10)
	var frames []frame
	for {
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		if err != nil {
			return err
		}
		buffer, frames = buffer[:len(buffer)+n], frames[:0]
		rest := buffer
		for len(rest) >= frameHeader {
			size := int(le.Uint32(rest))
			if size < 0 || size > limit || frameType(rest[4]) > controlFrame {
				return errBadFrame
			}
			if len(rest)-frameHeader < size {
				break
			}
			frames = append(frames, frame{kind: frameType(rest[4]), tag: rest[5], due: time.Duration(le.Uint64(rest[6:])), body: rest[frameHeader:][:size]})
			rest = rest[frameHeader+size:]
		}
		if len(frames) > 0 {
			if err := deliver(frames); err != nil {
				return err
			}
		}
		grow := len(buffer) == cap(buffer) && (len(rest) > cap(buffer)/2 || cap(buffer) < usual)
		if len(frames) > 0 {
			buffer = append(buffer[:0], rest...)
		}
		if grow {
			buffer = slices.Grow(buffer, 2*cap(buffer)-len(buffer))
		}
	}
}

func appendReply(to []byte, r kv.Reply, value []byte) []byte {
	to = le.AppendUint64(le.AppendUint64(to, r.Position), uint64(r.Seen))
	to = le.AppendUint32(le.AppendUint32(le.AppendUint32(to, r.Client), r.Seq), uint32(len(value)))
	return append(append(to, byte(r.Verdict), byte(r.Hint)), value...)
}

func nextReply(data []byte) (r kv.Reply, rest []byte, err error) {
	if len(data) < kv.ReplySize || uint64(le.Uint32(data[24:])) > uint64(len(data)-kv.ReplySize) {
		return r, nil, errBadFrame
	}
	r.Position, r.Seen, r.Client, r.Seq = le.Uint64(data), kv.Stamp(le.Uint64(data[8:])), le.Uint32(data[16:]), le.Uint32(data[20:])
	r.Verdict, r.Hint = kv.Verdict(data[28]), replog.ID(data[29])
	return r, data[kv.ReplySize+le.Uint32(data[24:]):], nil
}

func mustJSON(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // orders and reports are plain data
	}
	return data
}

// readControl reads one control frame and nothing after it.
func readControl(r io.Reader, into any) error {
	header := make([]byte, frameHeader)
	if _, err := io.ReadFull(r, header); err != nil {
		return err
	}
	body, err := io.ReadAll(io.LimitReader(r, min(int64(le.Uint32(header)), maxClientFrame)))
	return errors.Join(err, json.Unmarshal(body, into))
}
