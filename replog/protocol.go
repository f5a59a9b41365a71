package replog

import (
	"time"

	"github.com/quorumlab/quorumlab/replog/election"
)

// Protocol is all that the lab knows of a contestant.
type Protocol struct {
	// Name is what scenarios call it.
	Name string
	// Keys are its own scenario keys, which users write as "name.key".
	Keys []Key
	// Leaderless says that any node takes proposals, so clients may be spread over several.
	Leaderless bool
	// FixedLeader says that the leader never changes, so no check expects a failover.
	FixedLeader bool
	// Open starts a replica from the records that survived, oldest first. There are none at the
	// first start. The first Drain delivers the snapshot and the committed entries they hold.
	Open func(cfg Config, records [][]byte) (Replica, error)
	// Describe puts a message into a few words, for diagrams. It may be nil.
	Describe func(msg []byte) string
	// Advise says how to get cfg outside the lab, one line an item. It may be nil.
	Advise func(cfg Config) []string
}

// Elects reports whether the protocol holds elections.
func (p Protocol) Elects() bool { return !p.Leaderless && !p.FixedLeader }

// Abilities are the optional interfaces that a protocol's replicas have.
type Abilities struct{ Reads, Transfer, Replace bool }

// Probe opens a replica with cfg, to learn whether the protocol takes it and what it can do.
func (p Protocol) Probe(cfg Config) (can Abilities, err error) {
	replica, err := p.Open(cfg, nil)
	_, can.Reads = replica.(Reader)
	_, can.Transfer = replica.(Transferer)
	_, can.Replace = replica.(Replacer)
	return can, err
}

// Key is a scenario key that belongs to one protocol.
type Key struct {
	Name, Doc, Default string
	// Choices lists the valid values. Without any, Open judges the value.
	Choices []string
}

// Config is what a replica is opened with.
type Config struct {
	ID ID
	// Founders are the voters at the start of the log. A node that joins later is not among them.
	Founders Set
	Election election.Config
	// Now is the time at which the replica opens.
	Now time.Duration
	// Seed feeds all of the replica's randomness.
	Seed uint64
	// CampaignFirst makes the replica stand at once, without waiting for a timeout.
	CampaignFirst bool
	Limits        Limits
	// Options holds a value for each of the protocol's Keys, by Key.Name.
	Options map[string]string
}

// Limits bound what a leader sends to one follower.
type Limits struct {
	// MessageBytes caps the entries in a message. One entry always fits.
	MessageBytes int
	// InflightMessages and InflightBytes cap what is sent and not yet acknowledged.
	InflightMessages, InflightBytes int
}

// DefaultLimits returns the message size and count of the etcd server, and a cap in bytes so
// that 512 full messages cannot flood a link.
func DefaultLimits() Limits {
	return Limits{MessageBytes: 1 << 20, InflightMessages: 512, InflightBytes: 32 << 20}
}

// MaxWindow is the most entries that a caller may keep proposed and not yet committed.
const MaxWindow = 1 << 14

// DefaultConfig returns the lab's default settings for one of the founders 1 to nodes.
func (p Protocol) DefaultConfig(id ID, nodes int) Config {
	cfg := Config{ID: id, Founders: FirstN(nodes), Election: election.Default(), Seed: uint64(id), Limits: DefaultLimits(), Options: map[string]string{}}
	for _, key := range p.Keys {
		cfg.Options[key.Name] = key.Default
	}
	return cfg
}
