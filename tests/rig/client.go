package rig

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"gopkg.in/irc.v4"
)

// A Client is a scripted IRC connection. Its Stream holds what it received.
type Client struct {
	Stream

	conn       net.Conn
	transcript transcript
	deaf       atomic.Bool
	done       chan struct{}
}

func newClient(tb testing.TB, conn net.Conn, name string) *Client {
	tb.Helper()
	c := newQuietClient(tb, conn, name)
	tb.Cleanup(func() { c.transcript.logIfFailed(tb) })
	return c
}

// newQuietClient returns one whose transcript a failed test does not show.
func newQuietClient(tb testing.TB, conn net.Conn, name string) *Client {
	tb.Helper()
	c := &Client{
		Stream:     Stream{tb: tb, name: name},
		conn:       conn,
		transcript: transcript{name: "client " + name},
		done:       make(chan struct{}),
	}
	go c.read()
	tb.Cleanup(c.Close)
	return c
}

// Send writes one line, formatted as by [fmt.Sprintf]. It may be called from
// any goroutine, so a failure marks the test as failed without ending it.
func (c *Client) Send(format string, args ...any) {
	c.tb.Helper()
	if err := c.write(format, args...); err != nil {
		c.tb.Errorf("%s: %v", c.name, err)
	}
}

// Join joins a channel and waits for the end of its member list.
func (c *Client) Join(channel string) {
	c.tb.Helper()
	c.Send("JOIN %s", channel)
	c.Expect(EndOfNames(channel))
}

// EndOfNames matches the last line that joining a channel must bring.
func EndOfNames(channel string) Match {
	return Is(irc.RPL_ENDOFNAMES, Any, channel)
}

// AwaitHangup waits for the other side to close the connection.
func (c *Client) AwaitHangup() {
	c.tb.Helper()
	select {
	case <-c.done:
	case <-time.After(patience):
		c.tb.Fatalf("%s: waiting for a hangup: %v", c.name, errTimeout)
	}
}

// Quit leaves the server, and waits until the nick is free.
func (c *Client) Quit() {
	c.tb.Helper()
	c.Send("QUIT")
	c.AwaitHangup()
}

// Close drops the connection without a QUIT.
func (c *Client) Close() {
	_ = c.conn.Close() // Closing twice is allowed.
	<-c.done
}

func (c *Client) write(format string, args ...any) error {
	if err := c.conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	w := irc.NewWriter(c.conn)
	w.DebugCallback = func(line string) { c.transcript.note("->", line) }
	return w.Writef(format, args...)
}

func (c *Client) read() {
	defer close(c.done)
	defer c.lines.end()

	r := irc.NewReader(c.conn)
	r.DebugCallback = func(line string) {
		if !c.deaf.Load() {
			c.transcript.note("<-", line)
		}
	}
	for {
		msg, err := r.ReadMessage()
		if err != nil {
			c.transcript.note("--", err.Error())
			return
		}
		// Whatever a test sends on seeing a PING follows the answer to it.
		if msg.Command == "PING" {
			_ = c.write("PONG :%s", msg.Trailing()) // The next read reports a dead link.
		}
		if !c.deaf.Load() {
			c.lines.add(Line{msg, time.Now()})
		}
	}
}
