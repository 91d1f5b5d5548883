package transport

import (
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/sluice/internal/panics"
)

// A resumableConn can be read again after a read deadline has passed, as TCP and TLS can.
// A WebSocket cannot, so the deadline leaves its read running, for the next call to collect.
type resumableConn struct {
	net.Conn
	requests chan struct{}
	results  chan readResult
	closed   chan struct{}
	close    sync.Once

	deadline atomic.Pointer[time.Time] // nil if there is none
	expiry   *time.Timer

	// These belong to the caller of Read.
	reading bool
	last    readResult
}

type readResult struct {
	data []byte
	err  error
}

func newResumableConn(conn net.Conn) *resumableConn {
	c := &resumableConn{
		Conn: conn, requests: make(chan struct{}, 1), results: make(chan readResult, 1), closed: make(chan struct{}), expiry: time.NewTimer(time.Hour),
	}
	c.expiry.Stop()
	go c.readOnRequest()
	return c
}

func (c *resumableConn) readOnRequest() {
	buf := make([]byte, 1024)
	for {
		select {
		case <-c.closed:
			return
		case <-c.requests:
		}
		var n int
		var err error
		if panicked := panics.Catch(func() { n, err = c.Conn.Read(buf) }); panicked != nil {
			err = panicked
		}
		c.results <- readResult{buf[:n], err}
	}
}

func (c *resumableConn) Read(p []byte) (int, error) {
	for len(c.last.data) == 0 && c.last.err == nil {
		if deadline := c.deadline.Load(); deadline != nil && !time.Now().Before(*deadline) {
			return 0, os.ErrDeadlineExceeded
		}
		if !c.reading {
			c.reading = true
			c.requests <- struct{}{}
		}
		select {
		case c.last = <-c.results:
			c.reading = false
		case <-c.expiry.C:
		case <-c.closed:
			return 0, net.ErrClosed
		}
	}
	if len(c.last.data) == 0 {
		return 0, c.last.err
	}
	n := copy(p, c.last.data)
	c.last.data = c.last.data[n:]
	return n, nil
}

func (c *resumableConn) SetReadDeadline(t time.Time) error {
	if t.IsZero() {
		c.deadline.Store(nil)
		c.expiry.Stop()
	} else {
		c.deadline.Store(&t)
		c.expiry.Reset(time.Until(t))
	}
	return nil
}

func (c *resumableConn) Close() error {
	defer c.close.Do(func() { close(c.closed) })
	return c.Conn.Close()
}
