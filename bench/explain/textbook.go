package explain

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/replogtest"
	"github.com/quorumlab/quorumlab/replog/trace"
)

//go:embed textbook
var textbook embed.FS

// Case is a textbook trace, as a script for replogtest.Play.
type Case struct{ Name, Title, Script string }

// Textbook returns the built-in cases.
func Textbook() (cases []Case) {
	entries, _ := textbook.ReadDir("textbook") // it is embedded
	for _, e := range entries {
		script, _ := textbook.ReadFile("textbook/" + e.Name())
		title, _, _ := strings.Cut(strings.TrimPrefix(string(script), "title "), "\n")
		cases = append(cases, Case{strings.TrimSuffix(e.Name(), ".txt"), title, string(script)})
	}
	return cases
}

// Play runs the case on the protocol that it is for.
func (c Case) Play(protocols []replog.Protocol) (trace.Trace, error) {
	for _, p := range protocols {
		if t, err := replogtest.Play(p, c.Script); !errors.Is(err, replogtest.ErrUnfit) {
			return t, err
		}
	}
	return trace.Trace{}, fmt.Errorf("this program lacks the protocol that %s is about", c.Name)
}
