package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// Dial connects to addr and sends nothing. The name labels the client in failures.
func Dial(tb testing.TB, addr, name string) *Client {
	tb.Helper()
	return newClient(tb, dial(tb, "tcp", addr, name), name)
}

// DialUnix is like [Dial] for a Unix socket.
func DialUnix(tb testing.TB, path, name string) *Client {
	tb.Helper()
	return newClient(tb, dial(tb, "unix", path, name), name)
}

func dial(tb testing.TB, network, addr, name string) net.Conn {
	tb.Helper()
	dialer := net.Dialer{Timeout: patience}
	conn, err := dialer.DialContext(tb.Context(), network, addr)
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return conn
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
	return newClient(tb, conn, name)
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
	return newClient(tb, conn, name), response.StatusCode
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
