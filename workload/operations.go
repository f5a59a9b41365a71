package workload

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/quorumlab/quorumlab/internal/kv"
)

// operations draws what each arrival asks for.
type operations struct {
	cfg    *Config
	random *rand.Rand
	// keys grows with each insert.
	keys int
	zipf zipf
}

type operation struct {
	kind      Kind
	key, size uint32
}

// YCSB's scrambled zipfian draws ranks among this many items, whose zeta it gives as a constant,
// and hashes them onto the keys.
const (
	scrambledItems = 1e10
	scrambledZeta  = 26.46902820178302
)

func newOperations(cfg *Config, random *rand.Rand) operations {
	o := operations{cfg: cfg, random: random, keys: cfg.Keys}
	switch cfg.Distribution {
	case Zipfian:
		o.zipf.set(scrambledItems, scrambledZeta)
	case Latest:
		o.zipf.grow(cfg.Keys)
	default:
	}
	return o
}

// next draws an operation, and lets a recorded arrival, if there is one, overrule the draw.
func (o *operations) next(recorded *Traced) operation {
	op := operation{kind: o.kind()}
	if recorded != nil && recorded.Kind >= 0 {
		op.kind = Kind(recorded.Kind)
	}
	op.key, op.size = o.key(op.kind), o.size(op.kind)
	if recorded != nil && recorded.Key >= 0 {
		op.key = uint32(recorded.Key)
	}
	if recorded != nil && recorded.Bytes >= 0 && op.kind != Scan {
		op.size = uint32(recorded.Bytes)
	}
	return op
}

func (o *operations) kind() Kind {
	if o.cfg.Mix[Update] == 1 {
		return Update
	}
	draw, last := o.random.Float64(), Update
	for kind, share := range o.cfg.Mix {
		if share > 0 {
			last = Kind(kind)
		}
		if draw -= share; draw < 0 {
			break
		}
	}
	return last
}

func (o *operations) key(kind Kind) uint32 {
	switch {
	case kind == Insert && o.keys < kv.MaxKeys-kv.MaxScan:
		o.keys++
		return uint32(o.keys - 1)
	case o.cfg.Distribution == Zipfian:
		return uint32(scramble(o.zipf.rank(o.random)) % uint64(o.cfg.Keys))
	case o.cfg.Distribution == Latest:
		o.zipf.grow(o.keys)
		return uint32(o.keys-1) - uint32(o.zipf.rank(o.random))
	default:
		return o.random.Uint32N(uint32(o.cfg.Keys))
	}
}

// scramble is YCSB's hash of a rank: FNV-1a of its little-endian bytes, without the sign.
func scramble(rank uint64) uint64 {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], rank)
	hash := fnv.New64a()
	_, _ = hash.Write(bytes[:]) // a hash returns no error
	signed := int64(hash.Sum64())
	return uint64(max(signed, -signed))
}

func (o *operations) size(kind Kind) uint32 {
	values := o.cfg.Values
	switch {
	case kind == Scan:
		return 1 + o.random.Uint32N(uint32(o.cfg.MaxScan))
	case kind == Insert && o.cfg.RecordBytes > 0:
		return uint32(o.cfg.RecordBytes)
	case len(values) > 1:
		for draw := o.random.Float64(); len(values) > 1 && draw >= values[0].Share; values = values[1:] {
			draw -= values[0].Share
		}
	}
	return uint32(values[0].Bytes)
}

// zipf draws ranks by the method of Gray and others (SIGMOD 1994), as YCSB does. The standard
// library's needs an exponent above 1.
type zipf struct{ items, zeta, eta float64 }

const theta = 0.99

var zetaOfTwo = 1 + math.Pow(2, -theta)

func (z *zipf) set(items, zeta float64) {
	*z = zipf{items, zeta, (1 - math.Pow(2/items, 1-theta)) / (1 - zetaOfTwo/zeta)}
}

func (z *zipf) grow(items int) {
	if float64(items) == z.items {
		return
	}
	zeta := z.zeta
	for n := z.items + 1; n <= float64(items); n++ {
		zeta += math.Pow(n, -theta)
	}
	z.set(float64(items), zeta)
}

func (z *zipf) rank(random *rand.Rand) uint64 {
	switch u := random.Float64(); {
	case u*z.zeta < 1:
		return 0
	case u*z.zeta < zetaOfTwo:
		return 1
	default:
		return uint64(min(z.items-1, z.items*math.Pow(z.eta*u-z.eta+1, 1/(1-theta))))
	}
}
