package live

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
)

// command is what a launcher can be told. One field is set.
type command struct {
	Start *boot `json:",omitempty"`
	Kill  bool  `json:",omitempty"`
	Pause *bool `json:",omitempty"`
	// done, if not nil, is called afterwards.
	done func()
}

// launcher starts and signals the processes of one node, here or on another machine.
type launcher interface {
	do(command) error
	// close ends the process and removes its data.
	close() error
}

// localLauncher holds the node's port and lends it to each process, so the address stays the same
// over restarts.
type localLauncher struct {
	port  *os.File
	dir   string
	key   []byte
	child *exec.Cmd
	input io.WriteCloser
}

// listen returns a port as a file, with its address.
func listen(address string) (*os.File, *net.TCPAddr, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, err
	}
	port, err := listener.(*net.TCPListener).File()
	return port, listener.Addr().(*net.TCPAddr), errors.Join(err, listener.Close())
}

func (l *localLauncher) do(c command) error {
	switch {
	case c.Start != nil:
		l.kill()
		return l.start(*c.Start)
	case c.Kill:
		l.kill()
	case c.Pause != nil && l.child != nil:
		return setPaused(l.child.Process, *c.Pause)
	}
	return nil
}

func (l *localLauncher) start(b boot) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if b.Dir, b.Key = l.dir, l.key; b.Fresh {
		// A process that was killed before it was ready has promised nothing to anyone.
		if err := os.RemoveAll(l.dir); err != nil {
			return err
		}
	}
	child := exec.Command(program, "node", "--replica")
	child.Stderr, child.ExtraFiles, child.SysProcAttr = os.Stderr, []*os.File{l.port}, childAttributes()
	if l.input, err = child.StdinPipe(); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	l.child = child
	_, err = l.input.Write(mustJSON(b))
	return err
}

func (l *localLauncher) kill() {
	if l.child != nil {
		// Both fail only to say that the process is dead, which is the aim.
		_ = l.child.Process.Kill()
		_ = l.child.Wait()
		l.child = nil
	}
}

func (l *localLauncher) close() error {
	l.kill()
	return os.RemoveAll(l.dir)
}
