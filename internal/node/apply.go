package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/replog"
)

// ErrBadLog marks a replica that delivered what no correct log holds. It is a safety violation.
var ErrBadLog = errors.New("the log is broken")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (n *Node) apply(out *replog.Output) error {
	if s := out.Snapshot; s != nil {
		store, err := kv.Restore(s.Data, n.cfg.Store.Hollow)
		if err != nil {
			return fmt.Errorf("%w: snapshot %d: %w", ErrBadLog, s.Index, err)
		}
		n.store, n.applied = store, s.Index
		n.snapshots.restored(s.Index)
		n.Counters.Installs++
		n.world.Applied(s.Index, store.Digest())
	}
	for _, e := range out.Committed {
		if e.Index != n.applied+1 {
			return fmt.Errorf("%w: index %d was delivered after %d", ErrBadLog, e.Index, n.applied)
		}
		commands, err := n.applyEntry(e.Data)
		if err != nil {
			return fmt.Errorf("%w: index %d: %w", ErrBadLog, e.Index, err)
		}
		n.applied = e.Index
		n.snapshots.applied(commands, len(e.Data))
		n.store.Mix(uint64(crc32.Checksum(e.Data, castagnoli)))
		n.world.Applied(e.Index, n.store.Digest())
	}
	return nil
}

func (n *Node) applyEntry(entry []byte) (commands int, err error) {
	if len(entry) == 0 {
		return 0, nil
	}
	if len(entry) < entryHeader {
		return 0, kv.ErrCorrupt
	}
	own := replog.ID(entry[0]) == n.cfg.Replica.ID && binary.LittleEndian.Uint64(entry[1:]) == n.status.Epoch
	if own && n.batcher.inflight > 0 {
		n.batcher.inflight--
	}
	commands = int(binary.LittleEndian.Uint32(entry[9:]))
	n.world.Applying(commands)
	for rest := entry[entryHeader:]; len(rest) > 0; {
		var c kv.Command
		var value []byte
		if c, value, rest, err = kv.Decode(rest); err != nil {
			return 0, err
		}
		if c.Op.IsRead() {
			n.read(c)
		} else if result, stale := n.store.Write(c, value); !stale && n.awaits(c) {
			n.answer(c, result, nil)
		}
	}
	return commands, nil
}

// read changes nothing, so only the node that the client waits for runs it.
func (n *Node) read(c kv.Command) {
	if n.awaits(c) {
		result, value := n.store.Read(c)
		n.answer(c, result, value)
	}
}
