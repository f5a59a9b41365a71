// Package election is the one election timer. Every protocol uses it, so that a difference in
// failover comes from the protocols and not from how they wait.
//
// A protocol tells its [Timer] of these events:
//
//	it opens, unless it is to campaign first   Redraw
//	it hears the leader, or becomes one        HeardLeader
//	the deadline comes, and it stands          Campaigned
//	it raises its epoch, or steps down         Redraw
//	it grants a vote in a newer epoch          Redraw; in the same epoch, Restart
//	it sees a newer epoch and gives no vote    SawNewerEpoch
package election

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/quorumlab/quorumlab/replog/backoff"
)

// Reset says what restarts the timer, besides word from the leader.
type Reset string

const (
	// ResetOnTerm restarts it on any newer epoch, as etcd does.
	ResetOnTerm Reset = "term"
	// ResetOnVote restarts it only on a granted vote, as the Raft paper does.
	ResetOnVote Reset = "vote"
)

// Config sets the timing of elections.
type Config struct {
	// Each wait is drawn uniformly from Timeout to Timeout+Spread.
	Timeout, Spread time.Duration
	Heartbeat       time.Duration
	// PreVote makes a node sound out a quorum before it raises the epoch.
	PreVote bool
	// CheckQuorum makes a leader step down when it hears no quorum, and makes a node ignore
	// candidates while it hears a leader.
	CheckQuorum bool
	Reset       Reset
	// Backoff lengthens the wait after a failed campaign.
	Backoff backoff.Config
}

// Default returns the Raft paper's timeouts with the etcd server's ratios and guards.
func Default() Config {
	const timeout = 150 * time.Millisecond
	return Config{Timeout: timeout, Spread: timeout, Heartbeat: timeout / 10, PreVote: true, CheckQuorum: true, Reset: ResetOnTerm}
}

// Validate reports a Config that no protocol can run with.
func (c Config) Validate() error {
	if c.Heartbeat <= 0 || c.Timeout < 2*c.Heartbeat || c.Spread < 0 {
		return errors.New("the heartbeat must be above zero and at most half the election timeout")
	}
	return nil
}

// Beats returns the whole heartbeats in a timeout. A leader checks its quorum that often.
func (c Config) Beats() int { return int(c.Timeout / c.Heartbeat) }

// SnapshotWait returns how long to wait for a snapshot to arrive before sending it again, after
// the given number of earlier sends. The sender cannot see the link's speed, so the wait starts
// at what 100 MB/s needs and doubles up to what 1 MB/s needs.
func (c Config) SnapshotWait(bytes, earlier int) time.Duration {
	size := time.Duration(bytes)
	return min((2*c.Timeout+10*size)<<min(earlier, 8), 4*c.Timeout+1000*size)
}

// Timer decides when a node stands for election. Like etcd's, it draws a new wait when the epoch
// or the role changes, and starts the same wait over when the leader is heard.
type Timer struct {
	cfg      Config
	random   *rand.Rand
	wait     time.Duration
	penalty  time.Duration // the backoff, which lasts until there is a leader
	failures int
	deadline time.Duration
	leaseEnd time.Duration
}

// NewTimer returns a timer that has expired. Call Redraw to start it.
func NewTimer(cfg Config, seed uint64) Timer {
	t := Timer{cfg: cfg, random: rand.New(rand.NewPCG(seed, 0))}
	t.draw()
	return t
}

func (t *Timer) draw() {
	t.wait = t.cfg.Timeout + time.Duration(t.random.Float64()*float64(t.cfg.Spread))
}

// Deadline returns when the node should stand.
func (t *Timer) Deadline() time.Duration { return t.deadline }

// Restart starts the present wait over, as after granting a vote.
func (t *Timer) Restart(now time.Duration) { t.deadline = now + t.wait + t.penalty }

// Redraw starts a new wait, as after a change of role.
func (t *Timer) Redraw(now time.Duration) {
	t.draw()
	t.Restart(now)
}

// SawNewerEpoch applies the Reset rule to an epoch whose owner got no vote from this node.
func (t *Timer) SawNewerEpoch(now time.Duration) {
	if t.cfg.Reset != ResetOnVote {
		t.Redraw(now)
	}
}

// HeardLeader restarts the wait and the lease, and forgives earlier failures.
func (t *Timer) HeardLeader(now time.Duration) {
	t.failures, t.penalty = 0, 0
	t.deadline, t.leaseEnd = now+t.wait, now+t.cfg.Timeout
}

// Campaigned starts the wait that follows a campaign, should it fail. It adds the backoff, but
// draws no new wait: a campaign that raises the epoch must also call Redraw.
func (t *Timer) Campaigned(now time.Duration) {
	t.failures++
	t.penalty = t.cfg.Backoff.Wait(t.failures, t.random)
	t.Restart(now)
}

// InLease reports whether a leader was heard so recently that candidates are to be ignored.
func (t *Timer) InLease(now time.Duration) bool { return t.cfg.CheckQuorum && now < t.leaseEnd }
