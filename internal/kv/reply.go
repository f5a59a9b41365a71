package kv

import "github.com/quorumlab/quorumlab/replog"

// Verdict is a node's answer to a request.
type Verdict uint8

// The verdicts.
const (
	OK         Verdict = iota
	NotLeader          // try the hint, or another node
	Overloaded         // try again later
)

// Reply is what a client gets back. The value of a read travels beside it.
type Reply struct {
	Result
	Request
	Answer
}

// Answer is who replied and how. With NotLeader, Hint may name the leader.
type Answer struct {
	Verdict    Verdict
	From, Hint replog.ID
}

// ReplySize is the length of a reply on the wire, without a value.
const ReplySize = 30
