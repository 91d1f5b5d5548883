package rig

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"testing"
)

// From RFC 1928 and RFC 1929.
const (
	socksVersion    = 5
	socksByPassword = 2
	socksConnect    = 1
	socksIPv4       = 1
	socksName       = 3
	passwordVersion = 1
)

// A SOCKS is a SOCKS5 proxy that demands a password. It takes only names, and
// knows only [HiddenHost], which is 127.0.0.1.
type SOCKS struct {
	Addr string

	user, password string
	requests       feed[string]
	transcript     transcript
}

// NewSOCKS starts a proxy with one user.
func NewSOCKS(tb testing.TB, user, password string) *SOCKS {
	tb.Helper()
	s := &SOCKS{user: user, password: password, transcript: transcript{name: "SOCKS proxy"}}
	s.Addr = accept(tb, &s.transcript, func(ctx context.Context, near net.Conn) {
		s.transcript.note("--", fmt.Sprint("ended: ", s.link(ctx, near)))
	})
	return s
}

// Requests returns each name and port that a client with the password has asked for.
func (s *SOCKS) Requests() []string { return s.requests.all() }

func (s *SOCKS) link(ctx context.Context, near net.Conn) error {
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	context.AfterFunc(ctx, func() { _ = near.Close() })

	h := handshake{conn: near}
	port, err := s.admit(&h)
	if err != nil {
		return err
	}
	far, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })
	h.write(socksVersion, 0, 0, socksIPv4, 0, 0, 0, 0, 0, 0)

	var directions sync.WaitGroup
	directions.Go(func() { _, _ = io.Copy(far, near); cut() })
	directions.Go(func() { _, _ = io.Copy(near, far); cut() })
	directions.Wait()
	return h.err
}

// admit checks a client's password and returns the port that it asks for.
func (s *SOCKS) admit(h *handshake) (port string, err error) {
	if h.read(1)[0] != socksVersion || !bytes.Contains(h.readCounted(), []byte{socksByPassword}) {
		return "", errors.New("the client offers no password")
	}
	h.write(socksVersion, socksByPassword)
	h.read(1)
	if user, password := h.readCounted(), h.readCounted(); string(user) != s.user || string(password) != s.password {
		h.write(passwordVersion, 1)
		return "", fmt.Errorf("refused %q with the password %q", user, password)
	}
	h.write(passwordVersion, 0)
	if request := h.read(4); !bytes.Equal(request, []byte{socksVersion, socksConnect, 0, socksName}) {
		return "", fmt.Errorf("% x is not a request to connect to a name", request)
	}
	host := string(h.readCounted())
	port = strconv.Itoa(int(binary.BigEndian.Uint16(h.read(2))))
	s.requests.add(net.JoinHostPort(host, port))
	if host != HiddenHost {
		return "", fmt.Errorf("no such host: %q", host)
	}
	return port, h.err
}

// A handshake keeps its first error, after which it reads zeros and writes nothing.
type handshake struct {
	conn net.Conn
	err  error
}

func (h *handshake) read(n int) []byte {
	data := make([]byte, n)
	if h.err == nil {
		_, h.err = io.ReadFull(h.conn, data)
	}
	return data
}

func (h *handshake) readCounted() []byte { return h.read(int(h.read(1)[0])) }

func (h *handshake) write(data ...byte) {
	if h.err == nil {
		_, h.err = h.conn.Write(data)
	}
}
