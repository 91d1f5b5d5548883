package engine

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"example.com/sluice/wire"
)

// detachTimeout is how long [Client.Detach] waits for the server to take what has been sent.
const detachTimeout = time.Second

// ErrDetached ends a [Client.Run] whose connection [Client.Detach] has taken.
var ErrDetached = errors.New("the connection was handed over")

// A Connection is one that passes from one [Client] to another.
type Connection struct {
	// Conn carries IRC lines, above any proxy, TLS and WebSocket.
	Conn net.Conn
	// URL is the server's, as the [Endpoint] has it.
	URL string
	// Unread is what has been read from Conn, and not given to a Core.
	Unread []byte
}

// handover is the state of a Client that resumes or detaches a connection.
type handover struct {
	// resumed is the connection that Run begins with, if any. The Core is held until then.
	resumed *Connection
	held    bool

	detached bool
	// unread and readErr are set when Run has stopped reading a detached connection.
	unread  []byte
	readErr error
}

// Detach takes the connection from a running Client, with nothing said to the server, and waits
// for [Client.Run] to return. save is given the Core as it will stay, to take its [Core.Snapshot].
//
// If there is no connection or save fails, the Client carries on. After any other error, it
// has stopped and the connection is closed.
func (c *Client) Detach(save func(*Core) error) (taken Connection, err error) {
	var drain func(size int, timeout time.Duration) bool
	c.Do(func(core *Core) {
		if c.writer == nil || c.failure != nil {
			err = ErrNotSettled
		} else if err = save(core); err == nil {
			c.failure, c.detached = ErrDetached, true
			taken, drain = Connection{Conn: c.conn, URL: c.Progress().URL}, c.writer.DrainWithin
		}
	})
	if err != nil {
		return taken, err
	}
	if err = taken.Conn.SetReadDeadline(time.Unix(1, 0)); err != nil || !drain(0, detachTimeout) {
		_ = taken.Conn.Close() // which also ends the read
		err = cmp.Or(err, errors.New("the server is not reading"))
	}
	<-c.stopped
	if err = cmp.Or(err, c.readErr, taken.Conn.SetReadDeadline(time.Time{})); err != nil {
		_ = taken.Conn.Close()
		return Connection{}, err
	}
	taken.Unread = c.unread
	return taken, nil
}

// readRest returns a line and all that reader holds after it, up to the deadline that Detach sets.
// If the connection has ended meanwhile, that is left for its next reader to find.
func readRest(reader *wire.Reader, line string, err error) (rest []byte, _ error) {
	for ; err == nil || errors.Is(err, wire.ErrLineTooLong); line, err = reader.ReadLine() {
		rest = append(append(rest, line...), "\r\n"...)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && reader.InLongLine() {
		return nil, wire.ErrLineTooLong // its end would pass for a line
	}
	return append(rest, line...), nil
}

// Resume has [Client.Run] begin with a connection that another Client has detached, in the manner of
// [Core.Resume]. Until Run, the Core sends and reports nothing. After an error, the Client is as it was.
func (c *Client) Resume(conn Connection, snapshot []byte) (err error) {
	c.Do(func(core *Core) {
		server := slices.Index(c.servers.urls, conn.URL)
		if server < 0 || c.suspended {
			err = fmt.Errorf("the network no longer connects to %s", conn.URL)
		} else if err = core.Resume(core.now, snapshot); err == nil {
			c.resumed, c.held, c.servers.current = &conn, true, server
			c.progress.Store(&Progress{URL: conn.URL})
		}
	})
	return err
}
