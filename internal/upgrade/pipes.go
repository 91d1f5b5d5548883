package upgrade

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

const (
	pipeBuffer = 4 << 10
	// maxPipedLine is above the longest line that is sent to any server.
	maxPipedLine = 64 << 10
)

// Pipes hold the connections that cannot leave this process, since their TLS or WebSocket
// state is in its memory. Each is copied to and from a socket pair until either side ends.
type Pipes struct {
	running sync.WaitGroup
}

// Passable returns c as a connection that another process can be sent. If it fails, c is closed.
func (ps *Pipes) Passable(c Connection) (Connection, error) {
	if _, isSocket := c.Conn.(syscall.Conn); isSocket {
		return c, nil
	}
	ours, file, err := socketPair()
	if err != nil {
		return c, errors.Join(err, c.Conn.Close())
	}
	theirs, err := asConn(file)
	if err != nil {
		return c, errors.Join(err, ours.Close(), c.Conn.Close())
	}
	remote := c.Conn
	ps.running.Go(func() {
		// The wrappers keep io.CopyBuffer to the small buffer. An error ends the connection, as its end does.
		_, _ = io.CopyBuffer(struct{ io.Writer }{ours}, struct{ io.Reader }{remote}, make([]byte, pipeBuffer))
		_ = ours.CloseWrite()
	})
	ps.running.Go(func() {
		defer ours.Close()
		defer remote.Close()
		copyLines(remote, ours)
	})
	c.Conn, c.Via = theirs, os.Getpid()
	return c, nil
}

// copyLines writes only whole lines: a WebSocket needs that, and a process that is killed may leave half of one.
func copyLines(to io.Writer, from io.Reader) {
	lines := bufio.NewScanner(from)
	lines.Buffer(make([]byte, pipeBuffer/8), maxPipedLine)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if _, err := to.Write(lines.Bytes()); err != nil {
			return
		}
	}
}

// ended is closed when there are no pipes. None may be added after the call.
func (ps *Pipes) ended() <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		ps.running.Wait()
		close(ended)
	}()
	return ended
}
