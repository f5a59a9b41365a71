package replogtest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
)

func (p *player) expect(what string) {
	switch what {
	case "busy":
		for _, m := range p.members() {
			if err := p.propose(m, "refused"); !errors.Is(err, replog.ErrBusy) {
				p.failf("node %d was not busy", m.id)
			}
		}
	case "unsent":
		if slices.ContainsFunc(p.flying, p.route(true)) {
			p.failf("such a message is in flight")
		}
	case "sent":
		match, text := p.route(false), strings.Join(p.words, " ")
		var seen []string
		for _, m := range p.flying {
			if match(m) {
				seen = append(seen, p.protocol.Describe(m.Data))
			}
		}
		if !slices.ContainsFunc(seen, func(description string) bool { return strings.Contains(description, text) }) {
			p.failf("in flight are %q", seen)
		}
	default:
		members := p.members()
		want := strings.Join(p.words, " ")
		if what == "voters" {
			want = p.group().String()
		}
		for _, m := range members {
			if got := m.observe(what); got != want {
				p.failf("node %d has %q, not %q", m.id, got, want)
			}
		}
	}
}

func (m *member) observe(what string) string {
	switch what {
	case "applied":
		return strings.Join(m.applied, " ")
	case "value":
		return strconv.Itoa(evaluate(m.applied))
	case "role":
		return m.status.Role.String()
	case "commit":
		return fmt.Sprint(m.status.Commit)
	case "granted":
		return strconv.Itoa(len(m.grants))
	case "voters":
		return m.status.Voters.String()
	default:
		return "no property " + what
	}
}

// evaluate takes entries as arithmetic, in which order matters. Other entries change nothing.
func evaluate(entries []string) (value int) {
	for _, entry := range entries {
		operand, err := strconv.Atoi(entry[1:])
		if err != nil {
			continue
		}
		switch entry[0] {
		case '=':
			value = operand
		case '+':
			value += operand
		case '-':
			value -= operand
		case 'x':
			value *= operand
		}
	}
	return value
}
