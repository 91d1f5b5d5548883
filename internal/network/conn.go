package network

import (
	"context"
	"net"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/storage"
)

// setDialer sets how a network, or its proxy, is reached.
func (env *Env) setDialer(endpoint *engine.Endpoint, settings storage.Network) {
	bind, connect := settings.Bind, env.Dial
	switch {
	case connect != nil:
	case env.Source != nil && bind == "":
		connect = env.Source.From(settings.User, settings.Restricted)
	default:
		connect = dial.From(bind, settings.Restricted)
	}
	connect = env.Budget.Limit(connect)
	endpoint.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := connect(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if env.Ident != nil {
			conn = env.Ident.Track(conn, settings.User)
		}
		return upstreamConn{FlushingConn{conn, env.Store}}, nil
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

// An upstreamConn flushes the store before each read, when the lock is not held.
// Its writes flush, so that a message is stored as maybe sent before it is sent.
type upstreamConn struct {
	FlushingConn
}

func (c upstreamConn) Read(p []byte) (int, error) {
	c.Store.Flush()
	return c.Conn.Read(p)
}
