package replogtest

import (
	"slices"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/backoff"
	"github.com/quorumlab/quorumlab/replog/trace"
)

func (p *player) do(command string) {
	switch command {
	case "title":
		p.title = strings.Join(p.words, " ")
	case "note":
		p.recorder.Add(trace.Event{Sort: trace.Note, Text: strings.Join(p.words, " ")})
	case "hide":
		p.recorder = nil
	case "show":
		p.recorder = p.shown
	case "needs":
		p.need()
	case "set":
		p.set()
	case "let":
		name := p.word()
		p.names[name] = p.group()
	case "nodes":
		p.founders = min(p.number(), int(replog.MaxID))
		for id := range replog.FirstN(max(0, p.founders)).All() {
			p.start(id)
		}
	case "start":
		for id := range p.group().All() {
			p.recorder.Add(trace.Event{Sort: trace.Role, Node: id, Text: "started"})
			p.start(id)
		}
	case "expect":
		p.expect(p.word())
	case "deliver", "drop", "repeat", "delay", "resume", "settle", "run":
		p.doNetwork(command)
	case "replace":
		p.replace(p.first(), p.first())
	default:
		members := p.members()
		for words := p.words; len(members) > 0 && p.err == nil; members = members[1:] {
			p.words = words
			p.doNode(command, members[0])
		}
	}
}

func (p *player) need() {
	can, err := p.protocol.Probe(p.protocol.DefaultConfig(1, 3))
	has := map[string]bool{"elections": p.protocol.Elects(), "reads": can.Reads, "transfer": can.Transfer, "replace": can.Replace, p.protocol.Name: true}
	if p.err = err; err == nil && slices.ContainsFunc(p.words, func(what string) bool { return !has[what] }) {
		p.err = ErrUnfit
	}
}

func (p *player) set() {
	for _, name := range p.words {
		tweak, known := map[string]func(*replog.Config){
			"unguarded": func(c *replog.Config) { c.Election.PreVote, c.Election.CheckQuorum = false, false },
			"tiny":      func(c *replog.Config) { c.Limits.MessageBytes = 1 },
			"backoff": func(c *replog.Config) {
				c.Election.Backoff = backoff.Config{Policy: backoff.Exponential, Base: 5 * time.Millisecond, Max: time.Second, Jitter: true}
			},
		}[name]
		if !known {
			p.failf("there is no setting %q", name)
			return
		}
		p.tweaks = append(p.tweaks, tweak)
	}
}

func (p *player) doNetwork(command string) {
	switch command {
	case "settle":
		p.settle(p.group())
	case "run":
		length, err := time.ParseDuration(p.word())
		if err != nil {
			p.failf("%w", err)
		}
		p.run(length, p.group())
	case "resume":
		p.flying, p.delayed = append(p.flying, p.delayed...), nil
	default:
		taken := p.take(p.route(true))
		if len(taken) == 0 && command != "drop" {
			p.failf("no such message is in flight")
		}
		if command == "delay" {
			p.delayed = append(p.delayed, taken...)
			return
		}
		for _, m := range taken {
			if p.deliver(m, command != "drop"); command == "repeat" {
				p.deliver(m, true)
			}
		}
	}
}

func (p *player) doNode(command string, m *member) {
	switch command {
	case "wake":
		p.wake(m)
	case "propose":
		for _, entry := range p.words {
			if err := p.propose(m, entry); err != nil {
				p.failf("node %d refused %s: %w", m.id, entry, err)
			}
		}
	case "crash":
		p.crash(m)
	case "compact":
		p.compact(m)
	case "hold":
		m.held = true
	case "sync", "release":
		m.held = m.held && command == "sync"
		p.sync(m)
	case "read":
		// A refusal is as safe as a grant that never comes.
		_ = m.replica.(replog.Reader).Read(p.now, uint64(len(m.grants)+1))
		p.drain(m)
	case "transfer":
		m.replica.(replog.Transferer).Transfer(p.now, p.first())
		p.drain(m)
	case "swap":
		old, learner := p.first(), p.first()
		m.replica.(replog.Replacer).Teach(p.now, learner)
		m.replica.(replog.Replacer).Swap(p.now, old, learner)
		p.drain(m)
	default:
		p.failf("there is no command %q", command)
	}
}

// replace does a driver's part in a change of members, for a few seconds at most.
func (p *player) replace(old, learner replog.ID) {
	const rounds, pause = 50, 100 * time.Millisecond
	for range rounds {
		for _, m := range p.up(p.leader()) {
			if m.status.Voters.Has(learner) && !m.status.Voters.Has(old) {
				return
			}
			if replacer := m.replica.(replog.Replacer); replacer.Teach(p.now, learner) >= m.status.Commit {
				replacer.Swap(p.now, old, learner)
			}
			p.drain(m)
		}
		p.run(pause, everyone)
	}
	p.failf("the change of members did not finish")
}
