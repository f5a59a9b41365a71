package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"
)

// Agent is a node that was started by hand or by a scheduler. It serves one run at a time, for
// which it starts, signals and kills a replica process on its own port.
type Agent struct {
	port    *os.File
	Address net.Addr
	secret  []byte
}

// minSecret is the least length of a secret that guards a port on a network.
const minSecret = 8

// NewAgent listens on address. Beyond loopback it needs a secret.
func NewAgent(address, secret string) (*Agent, error) {
	if !supported {
		return nil, errUnsupported
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; write HOST:PORT", err)
	}
	if !resolved.IP.IsLoopback() && len(secret) < minSecret {
		return nil, fmt.Errorf("%s is reachable from other machines, so it needs a shared secret of at least %d characters; set QUORUMLAB_SECRET or --secret-file", address, minSecret)
	}
	a := &Agent{secret: []byte(secret)}
	a.port, a.Address, err = listen(resolved.String())
	return a, err
}

// Serve keeps logs under data, and returns when ctx ends. It tells warn of each run that ended badly.
func (a *Agent) Serve(ctx context.Context, data string, warn func(error)) error {
	defer func() { _ = a.port.Close() }()
	for {
		conn, err := a.awaitRun(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		if err := a.serveRun(ctx, conn, data); err != nil && ctx.Err() == nil {
			warn(err)
		}
	}
}

// awaitRun accepts until a run has proved itself. The port is then left to the replica.
func (a *Agent) awaitRun(ctx context.Context) (net.Conn, error) {
	listener, err := net.FileListener(a.port)
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()
	var taken atomic.Bool
	run := make(chan net.Conn, 1)
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				time.Sleep(redialPause)
				continue
			}
			go func() {
				won := false
				_, _ = admit(conn, a.secret, func(c caller) bool { // if the winner has gone, serveRun finds out
					won = c.role == launcherRole && !taken.Swap(true)
					return won
				})
				if won {
					run <- conn
				} else {
					_ = conn.Close()
				}
			}()
		}
	}()
	select {
	case conn := <-run:
		return conn, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// maxCommands bounds all that one run may say to an agent.
const maxCommands = 256 << 20

// serveRun reads the run's name, and then commands. It answers each with an error's text, or "".
func (a *Agent) serveRun(ctx context.Context, conn net.Conn, data string) (err error) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	in, out := json.NewDecoder(io.LimitReader(conn, maxCommands)), json.NewEncoder(conn)
	var name string
	if err := in.Decode(&name); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(data, dataPrefix)
	if err != nil {
		return errors.Join(err, out.Encode(err.Error()))
	}
	l := &localLauncher{port: a.port, dir: filepath.Join(dir, "node"), key: mac(a.secret, []byte(name))}
	defer func() { err = errors.Join(err, l.close(), os.RemoveAll(dir)) }()
	for problem := ""; out.Encode(problem) == nil; {
		var c command
		if err := in.Decode(&c); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		problem = ""
		if err := l.do(c); err != nil {
			problem = err.Error()
		}
	}
	return nil
}

// remoteLauncher is the run's side of an Agent.
type remoteLauncher struct {
	conn *net.TCPConn
	in   *json.Decoder
}

// agentPatience is how long an agent may take to appear or to answer.
const agentPatience = 10 * time.Second

func reachAgent(ctx context.Context, address, secret, name string) (*remoteLauncher, error) {
	ctx, cancel := context.WithTimeout(ctx, agentPatience)
	defer cancel()
	conn, err := dial(ctx, address, []byte(secret), caller{role: launcherRole})
	// A scheduler may still be starting it.
	for errors.Is(err, syscall.ECONNREFUSED) && ctx.Err() == nil {
		time.Sleep(20 * redialPause)
		if conn, _ = dial(ctx, address, []byte(secret), caller{role: launcherRole}); conn != nil {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("--hosts %s: %w", address, err)
	}
	l := &remoteLauncher{conn, json.NewDecoder(conn)}
	if err := l.ask(name); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return l, nil
}

func (l *remoteLauncher) ask(request any) error {
	var problem string
	err := errors.Join(l.conn.SetDeadline(time.Now().Add(agentPatience)), json.NewEncoder(l.conn).Encode(request))
	if err == nil {
		err = l.in.Decode(&problem)
	}
	if problem != "" {
		err = errors.New(problem)
	}
	if err != nil {
		return fmt.Errorf("the node at %v: %w", l.conn.RemoteAddr(), err)
	}
	return nil
}

func (l *remoteLauncher) do(c command) error { return l.ask(c) }

// close waits for the agent to tidy up, so that the next trial finds it free.
func (l *remoteLauncher) close() error {
	return errors.Join(l.conn.SetDeadline(time.Now().Add(agentPatience)), l.conn.CloseWrite(), awaitClose(l.conn), l.conn.Close())
}
