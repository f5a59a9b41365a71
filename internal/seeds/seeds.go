// Package seeds gives each consumer of randomness a stream of its own, so that an extra draw in
// one place changes no other, and paired trials stay paired.
package seeds

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Derive returns the seed of the consumer that the names identify.
func Derive(seed uint64, names ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendln(nil, seed, names))
	return binary.LittleEndian.Uint64(sum[:])
}

// Stream returns the random numbers of the consumer that the names identify.
func Stream(seed uint64, names ...any) *rand.Rand {
	return rand.New(rand.NewPCG(Derive(seed, names...), 0))
}
