// Package kv is the state machine under test: a key-value store that applies each client's
// command once, however often it appears in the log.
package kv

import (
	"encoding/binary"
	"errors"
)

// Op is what a command does.
type Op uint8

// The operations.
const (
	Put   Op = iota // replaces a record
	Patch           // overwrites the start of a record, as an update of one field does
	Get
	Scan // reads Size records from Key on
	opCount
)

// IsRead reports whether the operation leaves the store as it is.
func (o Op) IsRead() bool { return o >= Get }

// Limits of the store. Keys and clients are dense numbers, so these bound its tables.
const (
	MaxKeys    = 1 << 26
	MaxClients = 1 << 20
	MaxValue   = 16 << 20
	MaxScan    = 10_000
)

// Request names a command. A client has one outstanding, and numbers them from 1.
type Request struct{ Client, Seq uint32 }

// Command is what a client asks for. Like Reply it has at most four fields, which lets the
// compiler keep it in registers; that is worth a third of the simulator's speed.
type Command struct {
	Request
	Key uint32
	// Size is the length of the value to write, or the number of records to scan.
	Size uint32
	Op   Op
}

// HeaderSize is the length of an encoded command without its value.
const HeaderSize = 17

// ErrCorrupt marks bytes that are not what this package encoded.
var ErrCorrupt = errors.New("corrupt command or snapshot")

// Stamp identifies a write. A read returns the stamp of the write that it saw, and zero if none.
type Stamp uint64

// Stamp returns the command's stamp.
func (c Command) Stamp() Stamp { return Stamp(c.Client)<<32 | Stamp(c.Seq) }

// Client returns the client whose write has this stamp.
func (s Stamp) Client() uint32 { return uint32(s >> 32) }

// Fold adds a record's stamp to what a scan has seen.
func (s Stamp) Fold(next Stamp) Stamp { return s*0x9e3779b97f4a7c15 + next }

// ValueSize returns the length of the value that follows the header.
func (c Command) ValueSize() int {
	if c.Op.IsRead() {
		return 0
	}
	return int(c.Size)
}

// EncodedSize returns the length of the header and the value.
func (c Command) EncodedSize() int { return HeaderSize + c.ValueSize() }

// Append encodes the command with its value, which is ValueSize long.
func (c Command) Append(to, value []byte) []byte {
	to = binary.LittleEndian.AppendUint64(to, uint64(c.Stamp()))
	to = binary.LittleEndian.AppendUint64(to, uint64(c.Key)<<32|uint64(c.Size))
	return append(append(to, byte(c.Op)), value...)
}

// Decode splits the first command and its value off data.
func Decode(data []byte) (c Command, value, rest []byte, err error) {
	if len(data) < HeaderSize {
		return c, nil, nil, ErrCorrupt
	}
	c = Command{
		Request: Request{Seq: binary.LittleEndian.Uint32(data), Client: binary.LittleEndian.Uint32(data[4:])},
		Size:    binary.LittleEndian.Uint32(data[8:]), Key: binary.LittleEndian.Uint32(data[12:]), Op: Op(data[16]),
	}
	end := c.EncodedSize()
	if c.Op >= opCount || c.Client >= MaxClients || c.Key >= MaxKeys || c.Size > MaxValue || end > len(data) ||
		c.Op == Scan && c.Size > MaxScan {
		return c, nil, nil, ErrCorrupt
	}
	return c, data[HeaderSize:end], data[end:], nil
}

// Result is what a command found. It is all that the checker needs to rebuild the history.
type Result struct {
	// Position counts the writes that have taken effect, this one included.
	Position uint64
	// Seen is the stamp that the key had before the command. A scan folds those of its records.
	Seen Stamp
}

// Values makes the values that clients write. The zero value is ready for use.
type Values struct{ buffer []byte }

// For returns a command's value, which starts with its stamp. It is valid until the next call.
func (v *Values) For(c Command) []byte {
	size := c.ValueSize()
	if size+8 > len(v.buffer) {
		v.buffer = make([]byte, size+8)
	}
	binary.LittleEndian.PutUint64(v.buffer, uint64(c.Stamp()))
	return v.buffer[:size]
}
