package scenario

import (
	"math"
	"time"

	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/backoff"
	"github.com/quorumlab/quorumlab/replog/election"
	"github.com/quorumlab/quorumlab/workload"
)

// Key is a setting that a scenario may have.
type Key struct {
	Name string
	// Default is a value, or in brackets the rule that gives one. Empty is none.
	Default, Doc string
	// compile is nil for a key that is read by code of its own.
	compile func(value) (func(*settings), error)
	scope   scope
}

// scope says which keys a fault or an override can set, and for what.
type scope uint8

const (
	fixed scope = iota
	perLink
	perMachine
	clientSide
)

// settings is what the keys fill in.
type settings struct {
	trial.Spec
	gear
	trials                 int
	leader                 int
	reads                  float64
	readMode, transport    string
	minRTO                 time.Duration
	regions, clientRegions []string
}

// gear is the hardware, before it is spread over nodes and links.
type gear struct {
	link        netem.Link
	machine     netem.Machine
	clientDelay netem.Dist
	clientLoss  float64
}

func key[T any](name, def, doc string, parse parseFunc[T], field func(*settings) *T) Key {
	return Key{Name: name, Default: def, Doc: doc, compile: func(v value) (func(*settings), error) {
		parsed, err := parse(v)
		return func(s *settings) { *field(s) = parsed }, err
	}}
}

func scoped(to scope, keys ...Key) []Key {
	for i := range keys {
		keys[i].scope = to
	}
	return keys
}

const (
	byHardware = "(hardware)"
	maxTrials  = 1_000_000
)

func runKeys() []Key {
	return []Key{
		{Name: "question", Doc: "What the scenario answers. It heads the report."},
		{Name: "focus", Default: "(follows the load and the faults)", Doc: "The columns that findings and plots are about."},
		{Name: "protocols", Default: "(all that have a stable leader)", Doc: "Names, or items like `{name: raft, label: tuned, set: {batch.size: 256}}`."},
		key("nodes", "3", "The size of the cluster.", integer(1, int(replog.MaxID)), func(s *settings) *int { return &s.Nodes }),
		key("leader", "1", "The node that campaigns first, so that paired trials start alike.", integer(1, int(replog.MaxID)), func(s *settings) *int { return &s.leader }),
		key("seed", "1", "The seed of the first trial. The others derive from it.", seed, func(s *settings) *uint64 { return &s.Seed }),
		key("trials", "10", "Paired trials at each point. An interval needs two.", integer(1, maxTrials), func(s *settings) *int { return &s.trials }),
		key("warmup", "1s", "Load that is not measured. It covers the first election.", duration, func(s *settings) *time.Duration { return &s.Warmup }),
		key("duration", "5s", "The measured window. With a trace, the default is the trace's length.", positiveDuration, func(s *settings) *time.Duration { return &s.Duration }),
		key("drain", "2s", "The longest wait for the window's last requests.", duration, func(s *settings) *time.Duration { return &s.Drain }),
		{Name: "hardware", Default: "lan", Doc: "Defaults for `network`, `disk` and `cpu`: `lan`, `wan`, `ideal`, or a file from `calibrate`."},
		key("reads", "log", "`log`, or `index`: confirmed by a quorum, without a log entry.", oneOf("log", "index"), func(s *settings) *string { return &s.readMode }),
		key("clock.drift", "0%", "Each node's clock runs fast or slow by up to this much.", drift, func(s *settings) *float64 { return &s.Drift }),
		{Name: "faults", Doc: "A list, such as `[{at: 2s, crash: leader, for: 3s}]`."},
		{Name: "overrides", Doc: "Hardware of one node or link: `{node: 3, set: {disk.sync: 20ms}}`, `{link: [1, 2], oneway: true, set: {network.loss: 5%}}`."},
		{Name: "sweep", Doc: "Lists of values for any keys, and `cases`, named settings that vary together. The cross product is run."},
		{Name: "tune", Doc: "The search that `quorumlab tune` runs."},
		{Name: "reference", Doc: "Published quantiles to draw behind a distribution: `{label, percentiles, cases}`."},
	}
}

func linkKeys() []Key {
	return scoped(perLink,
		key("network.delay", byHardware, "~ One way, between nodes.", randomTime, func(s *settings) *netem.Dist { return &s.link.Delay }),
		key("network.jitter", byHardware, "Added to that uniformly, within plus and minus itself.", duration, func(s *settings) *time.Duration { return &s.link.Jitter }),
		key("network.loss", "0%", "Per packet, between nodes. In bursts: `{rate: 1%, burst: 4}`, or Gilbert-Elliott's `{p, r, bad, good}`.", loss, func(s *settings) *netem.Loss { return &s.link.Loss }),
		key("network.duplicate", "0%", "Datagrams that arrive twice.", share, func(s *settings) *float64 { return &s.link.Duplicate }),
		key("network.reorder", "0%", "Datagrams that are held back, so that others pass them.", share, func(s *settings) *float64 { return &s.link.Reorder }),
		key("network.reorder_by", "5ms", "The most that they are held back.", duration, func(s *settings) *time.Duration { return &s.link.ReorderBy }),
	)
}

func networkKeys() []Key {
	return append(scoped(clientSide,
		key("network.client_delay", byHardware, "~ One way, between a client and any node.", randomTime, func(s *settings) *netem.Dist { return &s.clientDelay }),
		key("network.client_loss", "0%", "Requests and replies that are lost.", share, func(s *settings) *float64 { return &s.clientLoss })),
		key("network.transport", "stream", "`stream`: ordered, and loss delays. `datagram`: loss drops the message.", oneOf("stream", "datagram"), func(s *settings) *string { return &s.transport }),
		key("network.min_rto", "200ms", "What a stream's retransmission timeout adds to the round trip. The default is Linux's.", duration, func(s *settings) *time.Duration { return &s.minRTO }),
		Key{Name: "network.rtt", Default: byHardware, Doc: "A CSV of round trips in ms, in place of the two delays."},
		key("network.regions", "(the matrix's, in turn)", "The region of each node.", listOf(text), func(s *settings) *[]string { return &s.regions }),
		key("network.client_regions", "(that of node 1)", "The regions that clients are spread over.", listOf(text), func(s *settings) *[]string { return &s.clientRegions }),
	)
}

func machineKeys() []Key {
	return scoped(perMachine,
		key("network.rate", byHardware, "A node's outgoing link, shared by all that it sends.", bandwidth(true), func(s *settings) *netem.Rate { return &s.machine.Rate }),
		key("network.queue", "0B", "The most that waits for that link; a message beyond it loses a packet. `0B` is no bound.", size(0, 1<<40), func(s *settings) *int { return &s.machine.Queue }),
		key("disk.sync", byHardware, "~ One sync. It covers all that was written before it began.", randomTime, func(s *settings) *netem.Dist { return &s.machine.Disk.Sync }),
		key("disk.jitter", "20%", "How much a fixed `disk.sync` varies, uniformly either way. Equal syncs lock in step with the network, which fakes gaps between protocols.", share, func(s *settings) *float64 { return &s.machine.Disk.Jitter }),
		key("disk.rate", byHardware, "The speed at which a sync moves its bytes.", bandwidth(false), func(s *settings) *netem.Rate { return &s.machine.Disk.Rate }),
		key("disk.torn", "0%", "Crashes that keep some of the unsynced writes instead of none.", share, func(s *settings) *float64 { return &s.machine.Disk.Torn }),
		key("cpu.message", byHardware, "Per message between nodes, at sender and receiver.", price, func(s *settings) *time.Duration { return &s.machine.CPU.Message }),
		key("cpu.kib", byHardware, "Per KiB of those, at both.", price, func(s *settings) *time.Duration { return &s.machine.CPU.KiB }),
		key("cpu.request", byHardware, "Per client attempt, served or refused.", price, func(s *settings) *time.Duration { return &s.machine.CPU.Request }),
		key("cpu.command", byHardware, "Per command applied, at every node.", price, func(s *settings) *time.Duration { return &s.machine.CPU.Command }),
	)
}

func workloadKeys() []Key {
	return append([]Key{
		key("workload.rate", "10000", "An open loop: requests a second.", requestRate, func(s *settings) *float64 { return &s.Workload.Rate }),
		key("workload.clients", "", "Or a closed loop: this many outstanding.", integer(1, 1_000_000), func(s *settings) *int { return &s.Workload.Clients }),
		{Name: "workload.trace", Doc: "Or a CSV of recorded arrivals: `time_s`, and optionally `op`, `key`, `bytes`."},
		key("workload.pool", "10000", "The clients behind an open loop or a trace.", integer(1, 1_000_000), func(s *settings) *int { return &s.Workload.Pool }),
		key("workload.arrivals", "poisson", "Or `constant`, or `bursty`.", oneOf(workload.Poisson, workload.Steady, workload.Bursty), func(s *settings) *workload.Arrivals { return &s.Workload.Arrivals }),
		key("workload.burst.length", "10ms", "The time within which the arrivals of a burst come.", positiveDuration, func(s *settings) *time.Duration { return &s.Workload.BurstOn }),
		key("workload.burst.gap", "90ms", "The pause between bursts. The rate stays their mean.", duration, func(s *settings) *time.Duration { return &s.Workload.BurstOff }),
		key("workload.ramp_to", "", "The rate at the end of the window, reached in a straight line.", optional(requestRate), func(s *settings) **float64 { return &s.Workload.RampTo }),
		{Name: "workload.ycsb", Doc: "A YCSB property file. It sets the mix, the keys and the sizes; the next four keys overrule it."},
		key("workload.reads", "0%", "The share of reads. The rest are writes.", share, func(s *settings) *float64 { return &s.reads }),
		key("workload.value", "128B", "The size of a value, or a mix: `{128B: 90%, 4KiB: 10%}`.", valueSizes, func(s *settings) *[]workload.Sized { return &s.Workload.Values }),
		key("workload.keys", "1000", "The number of keys. The default is YCSB's.", integer(1, maxKeys), func(s *settings) *int { return &s.Workload.Keys }),
		key("workload.distribution", "uniform", "Or `zipfian` or `latest`, as in YCSB.", distribution, func(s *settings) *workload.Distribution { return &s.Workload.Distribution }),
		key("workload.timeout", "(100ms, or four unloaded latencies)", "The end of one attempt, after which a client tries the next node.", positiveDuration, func(s *settings) *time.Duration { return &s.Workload.Timeout }),
		key("workload.proposers", "1", "The nodes that clients spread over, for a protocol without a leader.", integer(1, int(replog.MaxID)), func(s *settings) *int { return &s.Workload.Proposers }),
	}, backoffKeys("workload", "exponential", "attempt", func(s *settings) *backoff.Config { return &s.Workload.Backoff })...)
}

func backoffKeys(prefix, policy, failed string, config func(*settings) *backoff.Config) []Key {
	prefix += ".backoff."
	return []Key{
		key(prefix+"policy", policy, "The wait after a failed "+failed+": `none`, `fixed` or `exponential`.", oneOf(backoff.None, backoff.Fixed, backoff.Exponential), func(s *settings) *backoff.Policy { return &config(s).Policy }),
		key(prefix+"base", "5ms", "The first wait.", duration, func(s *settings) *time.Duration { return &config(s).Base }),
		key(prefix+"max", "100ms", "Where doubling stops.", duration, func(s *settings) *time.Duration { return &config(s).Max }),
		key(prefix+"jitter", "true", "Draws each wait between zero and its full length.", boolean, func(s *settings) *bool { return &config(s).Jitter }),
	}
}

func batchKeys() []Key {
	return []Key{
		key("batch.size", "64", "The most commands in one log entry.", integer(1, 1_000_000), func(s *settings) *int { return &s.Node.Batch.Size }),
		key("batch.bytes", "1MiB", "The most bytes in one. A single command always fits.", size(1, 64<<20), func(s *settings) *int { return &s.Node.Batch.Bytes }),
		key("batch.linger", "0s", "How long a part-filled batch may wait, from its first command.", duration, func(s *settings) *time.Duration { return &s.Node.Batch.Linger }),
		key("batch.window", "16", "The most entries proposed and not yet committed.", integer(1, replog.MaxWindow), func(s *settings) *int { return &s.Node.Batch.Window }),
		key("batch.queue", "100000", "The most commands waiting at a leader. More are refused, and retried.", integer(1, math.MaxInt32), func(s *settings) *int { return &s.Node.Batch.Queue }),
		key("replication.message_bytes", "1MiB", "The most entries in one message, as in the etcd server.", size(1, 64<<20), func(s *settings) *int { return &s.Node.Replica.Limits.MessageBytes }),
		key("replication.inflight", "(512, or twice the window)", "The most messages that a follower has not acknowledged.", integer(1, 1<<20), func(s *settings) *int { return &s.Node.Replica.Limits.InflightMessages }),
		key("replication.inflight_bytes", "32MiB", "The same in bytes.", size(1, 4<<30), func(s *settings) *int { return &s.Node.Replica.Limits.InflightBytes }),
		key("snapshot.every", "(100000, or once the log is twice the state)", "Commands between snapshots.", integer(1, math.MaxInt32), func(s *settings) *int { return &s.Node.Snapshot.Every }),
		key("snapshot.keep", "50000", "Commands kept in the log behind a snapshot, for followers to catch up from.", integer(0, math.MaxInt32), func(s *settings) *int { return &s.Node.Snapshot.Keep }),
		key("snapshot.bytes", "32MiB", "A cap on both, in bytes of log.", size(1, 4<<30), func(s *settings) *int { return &s.Node.Snapshot.Bytes }),
	}
}

func electionKeys() []Key {
	e := func(s *settings) *election.Config { return &s.Node.Replica.Election }
	return append([]Key{
		key("election.timeout", "(150ms, or five round trips with a sync)", "The shortest silence before a node stands.", positiveDuration, func(s *settings) *time.Duration { return &e(s).Timeout }),
		key("election.spread", "(the timeout, as in etcd)", "Each wait is drawn uniformly from the timeout to the timeout plus this.", duration, func(s *settings) *time.Duration { return &e(s).Spread }),
		key("election.heartbeat", "(a tenth of the timeout, as in etcd)", "At most half the timeout.", positiveDuration, func(s *settings) *time.Duration { return &e(s).Heartbeat }),
		key("election.prevote", "true", "A node sounds out a quorum before it raises the term or ballot.", boolean, func(s *settings) *bool { return &e(s).PreVote }),
		key("election.check_quorum", "true", "A leader that hears no quorum steps down, and a node that hears a leader ignores candidates.", boolean, func(s *settings) *bool { return &e(s).CheckQuorum }),
		key("election.reset", "term", "What restarts the timer besides the leader: any newer `term` (etcd), or a granted `vote` (the Raft paper).", oneOf(election.ResetOnTerm, election.ResetOnVote), func(s *settings) *election.Reset { return &e(s).Reset }),
	}, backoffKeys("election", "(none, or exponential if base or max is set)", "campaign or a rejected Basic Paxos ballot", func(s *settings) *backoff.Config { return &e(s).Backoff })...)
}

const maxKeys = 50_000_000

var distribution = oneOf(workload.Uniform, workload.Zipfian, workload.Latest)
