package raftadapter

import (
	"fmt"
	"io"
	"log"

	"go.etcd.io/raft/v3"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/backoff"
	"github.com/quorumlab/quorumlab/replog/election"
)

// Config returns the library's configuration for cfg. One tick is one heartbeat.
func Config(cfg replog.Config, storage raft.Storage) *raft.Config {
	return &raft.Config{
		ID:                        uint64(cfg.ID),
		Storage:                   storage,
		HeartbeatTick:             1,
		ElectionTick:              cfg.Election.Beats(),
		PreVote:                   cfg.Election.PreVote,
		CheckQuorum:               cfg.Election.CheckQuorum,
		MaxSizePerMsg:             uint64(cfg.Limits.MessageBytes),
		MaxCommittedSizePerReady:  uint64(cfg.Limits.InflightBytes),
		MaxInflightMsgs:           cfg.Limits.InflightMessages,
		MaxInflightBytes:          uint64(cfg.Limits.InflightBytes),
		AsyncStorageWrites:        true,
		DisableProposalForwarding: true,
		StepDownOnRemoval:         true,
		Logger:                    quietLogger{&raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}},
	}
}

// quietLogger says nothing, and skips the formatting of the levels that elections use.
// Its Panicf panics with a string.
type quietLogger struct{ *raft.DefaultLogger }

func (quietLogger) Infof(string, ...any)    {}
func (quietLogger) Warningf(string, ...any) {}

// stopOnPanic turns the library's way of reporting an impossible state, such as a log that was
// wiped, into an error.
func stopOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("etcd/raft stopped: %v", cause)
	}
}

func advise(cfg replog.Config) []string {
	e, c := cfg.Election, Config(cfg, nil)
	lines := []string{
		fmt.Sprintf("raft.Config{HeartbeatTick: %d, ElectionTick: %d, PreVote: %t, CheckQuorum: %t, MaxSizePerMsg: %d, "+
			"MaxInflightMsgs: %d, MaxInflightBytes: %d, AsyncStorageWrites: true}, with a Tick every %v",
			c.HeartbeatTick, c.ElectionTick, c.PreVote, c.CheckQuorum, c.MaxSizePerMsg, c.MaxInflightMsgs, c.MaxInflightBytes, e.Heartbeat),
		fmt.Sprintf("etcd --heartbeat-interval=%d --election-timeout=%d --pre-vote=%t",
			max(1, e.Heartbeat.Milliseconds()), max(1, e.Timeout.Milliseconds()), e.PreVote),
	}
	cannot := func(when bool, what string) {
		if when {
			lines = append(lines, "stock etcd cannot express "+what)
		}
	}
	cannot(e.Spread != e.Timeout, "election.spread: the library always draws from one to two timeouts")
	cannot(e.Reset == election.ResetOnVote, "election.reset: vote")
	cannot(e.Backoff.Policy == backoff.Fixed || e.Backoff.Policy == backoff.Exponential, "election.backoff")
	cannot(!e.CheckQuorum, "election.check_quorum: false, though the library can")
	cannot(e.Timeout < 5*e.Heartbeat, "a timeout below five heartbeats, though the library can")
	cannot(true, "batch.size, batch.linger or batch.window: it proposes each request as one entry, so batch in your own code")
	return lines
}
