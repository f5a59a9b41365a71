package live

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"net"
	"time"

	"github.com/quorumlab/quorumlab/replog"
)

// Every connection starts with a challenge, which the caller answers with who it is and proof that
// it has the key. The key itself never crosses the network.
const (
	greeting         = "quorumlab 1\n"
	nonceSize        = 16
	handshakeTimeout = 5 * time.Second
)

// role is what a connection is for.
type role byte

const (
	launcherRole role = iota // a run, to a node's agent
	clientRole               // a run, to a replica
	peerRole
)

type caller struct {
	role role
	id   replog.ID
}

var errRefused = errors.New("it refused the connection: it has another secret, or is busy with another run")

func mac(key []byte, parts ...[]byte) []byte {
	h := hmac.New(sha256.New, key)
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// admit challenges a caller. It acknowledges only those that wanted accepts.
func admit(conn net.Conn, key []byte, wanted func(caller) bool) (caller, error) {
	challenge := append([]byte(greeting), rand.Text()[:nonceSize]...)
	answer := make([]byte, 2+sha256.Size)
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return caller{}, err
	}
	if _, err := conn.Write(challenge); err != nil {
		return caller{}, err
	}
	if _, err := io.ReadFull(conn, answer); err != nil {
		return caller{}, err
	}
	who := caller{role(answer[0]), replog.ID(answer[1])}
	if !hmac.Equal(answer[2:], mac(key, challenge, answer[:2])) || !wanted(who) {
		return who, errRefused
	}
	_, err := conn.Write([]byte{1})
	return who, errors.Join(err, conn.SetDeadline(time.Time{}))
}

// dial connects and answers the challenge. A node's port outlives its process, so this waits for
// as long as the node is down.
func dial(ctx context.Context, address string, key []byte, as caller) (*net.TCPConn, error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	challenge, who := make([]byte, len(greeting)+nonceSize), []byte{byte(as.role), byte(as.id)}
	if _, err = io.ReadFull(conn, challenge); err != nil || string(challenge[:len(greeting)]) != greeting {
		err = errors.New("it does not answer as a quorumlab node of this version")
	} else if _, err = conn.Write(append(who, mac(key, challenge, who)...)); err == nil {
		if _, err = io.ReadFull(conn, who[:1]); err != nil {
			err = errRefused
		}
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn.(*net.TCPConn), nil
}
