package bouncer

import (
	"context"
	"net"

	"example.com/sluice/engine"
	"example.com/sluice/internal/public"
)

// dialer returns how a network, or its proxy, is reached.
func (b *Bouncer) dialer(restricted bool) engine.DialFunc {
	var dialer net.Dialer
	if restricted {
		dialer.Control = public.Only
	}
	dial := dialer.DialContext
	if b.dial != nil {
		dial = b.dial
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return upstreamConn{journalled{conn, b.store}}, nil
	}
}

// An upstreamConn lets the store catch up between reads, when nobody owns the network.
// It is journalled so that a message leaves the outbox on disk before it leaves on the wire.
type upstreamConn struct {
	journalled
}

func (c upstreamConn) Read(p []byte) (int, error) {
	c.store.Settle()
	return c.Conn.Read(p)
}
