package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// ServeWith is like [Sluice.Serve] with more flags. The plain listener stays.
func (s *Sluice) ServeWith(flags ...string) *Bouncer {
	s.tb.Helper()
	return s.listen(append([]string{"serve", "--listen", "irc://127.0.0.1:0"}, flags...)...)
}

// SocketPath returns a path that is short enough for a Unix socket.
func (s *Sluice) SocketPath() string { return filepath.Join(s.home, "irc.sock") }

// AddrOf returns the address of the first listener of a scheme.
func (b *Bouncer) AddrOf(scheme string) string {
	b.process.tb.Helper()
	announcement := "Listening on " + scheme + "://"
	return strings.TrimPrefix(b.AwaitOutput(announcement), announcement)
}

// Log returns the lines of standard error so far.
func (b *Bouncer) Log() []string { return b.process.stderr.lines.all() }

// DialUnix is like [Dial] for a Unix socket.
func DialUnix(tb testing.TB, path, name string) *Client {
	tb.Helper()
	conn, err := new(net.Dialer).DialContext(tb.Context(), "unix", path)
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return adopt(tb, conn, name)
}

// DialTLS is like [Dial] for a server that must prove to be server. It
// presents own, unless that is the zero Identity.
func DialTLS(tb testing.TB, addr, name string, server, own Identity) *Client {
	tb.Helper()
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(server.load(tb).Leaf)
	if own != (Identity{}) {
		config.Certificates = []tls.Certificate{own.load(tb)}
	}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: patience}, Config: config}
	conn, err := dialer.DialContext(tb.Context(), "tcp", addr)
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return adopt(tb, conn, name)
}

func (id Identity) load(tb testing.TB) tls.Certificate {
	tb.Helper()
	pair, err := tls.LoadX509KeyPair(id.File, id.File)
	if err != nil {
		tb.Fatal(err)
	}
	return pair
}

// Install writes the certificate and its key to path.
func (id Identity) Install(tb testing.TB, path string) {
	tb.Helper()
	data, err := os.ReadFile(id.File)
	if err != nil {
		tb.Fatal(err)
	}
	writeFile(tb, path, data)
}

// DialWebSocket opens a WebSocket as a page of origin would, or a program if
// that is empty. It returns the HTTP status, and no client if that is a refusal.
func DialWebSocket(tb testing.TB, addr, name, origin string) (*Client, int) {
	tb.Helper()
	options := &websocket.DialOptions{Subprotocols: []string{"text.ircv3.net"}}
	if origin != "" {
		options.HTTPHeader = http.Header{"Origin": {origin}}
	}
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	socket, response, err := websocket.Dial(ctx, "ws://"+addr, options) //nolint:bodyclose // Dial closes it
	if response == nil {
		tb.Fatalf("%s: %v", name, err)
	}
	if err != nil {
		return nil, response.StatusCode
	}
	conn := &framedConn{Conn: websocket.NetConn(context.Background(), socket, websocket.MessageText), socket: socket}
	return adopt(tb, conn, name), response.StatusCode
}

// A framedConn carries one line, without its ending, in each message.
type framedConn struct {
	net.Conn
	socket *websocket.Conn
	unread []byte
}

func (c *framedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		_, message, err := c.socket.Read(context.Background())
		if err != nil {
			return 0, err
		}
		c.unread = slices.Concat(message, []byte("\r\n"))
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *framedConn) Write(line []byte) (int, error) {
	_, err := c.Conn.Write([]byte(strings.TrimSuffix(string(line), "\r\n")))
	return len(line), err
}

func adopt(tb testing.TB, conn net.Conn, name string) *Client {
	tb.Helper()
	c := &Client{
		Stream:     Stream{tb: tb, name: name},
		conn:       conn,
		transcript: transcript{name: "client " + name},
		done:       make(chan struct{}),
	}
	go c.read()
	tb.Cleanup(func() {
		c.Close()
		c.transcript.logIfFailed(tb)
	})
	return c
}
