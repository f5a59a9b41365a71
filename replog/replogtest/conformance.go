// Package replogtest checks implementations of replog.Replica.
//
// [Check] is the conformance suite that every protocol must pass. [Play] runs a script of your
// own, message by message. Neither shows that a protocol is safe: for that, the package
// bench/verify searches random schedules of faults.
package replogtest

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/quorumlab/quorumlab/replog"
)

//go:embed conformance
var suite embed.FS

// Check runs the cases that fit the protocol, and returns all failures.
func Check(protocol replog.Protocol) error {
	names, err := fs.Glob(suite, "conformance/*.txt")
	failures := []error{err, checkGarbage(protocol)}
	for _, name := range names {
		script, err := suite.ReadFile(name)
		if err == nil {
			_, err = Play(protocol, string(script))
		}
		if err != nil && !errors.Is(err, ErrUnfit) {
			failures = append(failures, fmt.Errorf("%w, in the script\n%s", err, script))
		}
	}
	return errors.Join(failures...)
}

func checkGarbage(protocol replog.Protocol) error {
	garbage := []byte("\xff\xff\xff no protocol's message or record \xff\xff\xff")
	if _, err := protocol.Open(protocol.DefaultConfig(1, 3), [][]byte{garbage}); err == nil {
		return errors.New("opening from a record of garbage gave no error")
	}
	replica, err := protocol.Open(protocol.DefaultConfig(1, 3), nil)
	if err != nil {
		return err
	}
	for _, msg := range [][]byte{nil, garbage} {
		if err := replica.Step(0, 2, msg); !errors.Is(err, replog.ErrMalformed) {
			return fmt.Errorf("stepping %q must give replog.ErrMalformed, and gave: %w", msg, err)
		}
	}
	return nil
}
