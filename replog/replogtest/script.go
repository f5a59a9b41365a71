package replogtest

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

// ErrUnfit marks a script that needs what the protocol does not have.
var ErrUnfit = errors.New("the script is not for this protocol")

// Play runs a script on real replicas, and returns what it showed. A line is a command:
//
//	title TEXT, note TEXT       describe the script, or the next steps
//	needs WHAT...               elections, reads, transfer, replace, or a protocol's name
//	set WHAT...                 unguarded (no pre-vote, no check-quorum), backoff, tiny (messages)
//	nodes N                     starts the founders
//	hide, show                  leave the next steps out of the trace, or in
//	let NAME NODES              names nodes
//	wake NODES                  lets their timers fire, and no other
//	propose NODES ENTRY...
//	deliver|drop|repeat|delay FROM TO [KIND]
//	resume                      puts the delayed messages back in flight
//	settle NODES                delivers among them until it is quiet; the rest is lost
//	run TIME NODES              the same, with their timers running
//	crash|start|compact|read NODES
//	hold|sync|release NODES     stops their disks, syncs them once, or lets them go
//	transfer FROM TO
//	replace OLD NEW             does a whole change of members
//	swap NODES OLD NEW          only proposes one
//	expect busy NODES           they refuse a proposal for now
//	expect applied NODES ENTRY...
//	expect value NODES N        of the entries as arithmetic: =10 +2 -1 x3
//	expect role NODES ROLE
//	expect commit|granted NODES N
//	expect voters NODES NODES
//	expect sent FROM TO TEXT    is in the description of a message in flight
//	expect unsent FROM TO [KIND]
//
// NODES is a list with commas of numbers, names, "*" and "leader". An item after "-" is left out.
// Throughout, all replicas must apply the same entries, in order.
func Play(protocol replog.Protocol, script string) (trace.Trace, error) {
	shown := &trace.Recorder{Describe: protocol.Describe, After: math.MaxInt}
	p := &player{cluster: cluster{protocol: protocol, log: map[uint64]string{}, recorder: shown}, shown: shown, names: map[string]replog.Set{}}
	for i, line := range strings.Split(script, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		words := strings.Fields(line)
		p.words = words[1:]
		if p.do(words[0]); p.err != nil {
			return trace.Trace{}, fmt.Errorf("line %d (%s): %w", i+1, line, p.err)
		}
	}
	return trace.Trace{Title: p.title, Events: shown.Events()}, nil
}

var everyone = replog.FirstN(int(replog.MaxID))

type player struct {
	cluster
	shown *trace.Recorder
	title string
	names map[string]replog.Set
	// words are what is left of the line.
	words []string
}

func (p *player) word() (word string) {
	if len(p.words) == 0 {
		p.failf("a word is missing")
		return ""
	}
	word, p.words = p.words[0], p.words[1:]
	return word
}

func (p *player) number() int {
	n, err := strconv.Atoi(p.word())
	if err != nil {
		p.failf("%w", err)
	}
	return n
}

func (p *player) group() (group replog.Set) {
	for item := range strings.SplitSeq(p.word(), ",") {
		name, without := strings.CutPrefix(item, "-")
		nodes, known := p.names[name]
		switch id, err := strconv.Atoi(name); {
		case err == nil && id >= 1 && id <= int(replog.MaxID):
			nodes = replog.SetOf(replog.ID(id))
		case name == "*":
			nodes = everyone
		case name == "leader":
			nodes = p.leader()
		case !known:
			p.failf("%q names no nodes", name)
		}
		if group |= nodes; without {
			group &^= nodes
		}
	}
	return group
}

func (p *player) leader() replog.Set {
	var best *member
	for _, m := range p.up(everyone) {
		if m.status.Role == replog.Leader && (best == nil || m.status.Epoch > best.status.Epoch) {
			best = m
		}
	}
	if best == nil {
		p.failf("there is no leader")
		return 0
	}
	return replog.SetOf(best.id)
}

// members reads a group, of which some node must be up.
func (p *player) members() []*member {
	members := p.up(p.group())
	if len(members) == 0 {
		p.failf("none of these nodes is up")
	}
	return members
}

func (p *player) first() replog.ID {
	for id := range p.group().All() {
		return id
	}
	return replog.None
}

// route reads senders, receivers and, if withKind, perhaps a kind.
func (p *player) route(withKind bool) func(packet) bool {
	from, to, kind := p.group(), p.group(), ""
	if withKind && len(p.words) > 0 {
		kind = p.word()
	}
	return func(m packet) bool {
		return from.Has(m.from) && to.Has(m.To) && (kind == "" || m.Kind.String() == kind)
	}
}
