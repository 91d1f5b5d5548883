package network

import (
	"context"
	"net"
	"sync/atomic"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/storage"
)

// setDialer sets how a network, or its proxy, is reached.
func (nw *Network) setDialer(endpoint *engine.Endpoint, settings storage.Network) {
	env := nw.env
	bind, connect := settings.Bind, env.Dial
	switch {
	case connect != nil:
	case env.Source != nil && bind == "":
		connect = env.Source.From(settings.User, settings.Restricted)
	default:
		connect = dial.From(bind, settings.Restricted)
	}
	endpoint.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		release, err := env.Budget.Reserve()
		if err != nil {
			return nil, err
		}
		socket, err := connect(ctx, network, address)
		if err != nil {
			release()
			return nil, err
		}
		return nw.own(socket, 0, release), nil
	}
	endpoint.Resolve = dial.LookUpHost
	endpoint.Wait = func(ctx context.Context, host string) error { return env.Pacer.Wait(ctx, host, bind) }
}

// A FlushingConn flushes the store before each write, so that its peer never sees what a kill would lose.
type FlushingConn struct {
	net.Conn
	Store *storage.Store
}

func (c FlushingConn) Write(p []byte) (int, error) {
	c.Store.Flush()
	return c.Conn.Write(p)
}

// An upstreamConn is a network's socket, beneath any TLS or WebSocket. It flushes the store before
// each read, when the lock is not held, and before each write, so that a message is stored as
// maybe sent before it is sent.
type upstreamConn struct {
	net.Conn
	// via is [Handover.Via].
	via int
	// owner is nil once the connection has been handed over, so that it keeps none of the bouncer in memory.
	owner atomic.Pointer[connOwner]
}

type connOwner struct {
	store *storage.Store
	// release takes the connection out of the budget and the identd.
	release func()
}

// own makes socket the network's latest connection.
func (nw *Network) own(socket net.Conn, via int, release func()) *upstreamConn {
	owner := &connOwner{nw.env.Store, release}
	if ident := nw.env.Ident; ident != nil {
		untrack := ident.Track(socket, nw.User)
		owner.release = func() {
			untrack()
			release()
		}
	}
	c := &upstreamConn{Conn: socket, via: via}
	c.owner.Store(owner)
	nw.conn.Store(c)
	return c
}

func (c *upstreamConn) disown() {
	if owner := c.owner.Swap(nil); owner != nil {
		owner.release()
	}
}

func (c *upstreamConn) flush() {
	if owner := c.owner.Load(); owner != nil {
		owner.store.Flush()
	}
}

func (c *upstreamConn) Read(p []byte) (int, error) {
	c.flush()
	return c.Conn.Read(p)
}

func (c *upstreamConn) Write(p []byte) (int, error) {
	c.flush()
	return c.Conn.Write(p)
}

func (c *upstreamConn) Close() error {
	defer c.disown()
	return c.Conn.Close()
}
