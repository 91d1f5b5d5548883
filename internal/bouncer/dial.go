package bouncer

import (
	"context"
	"net"
	"net/netip"

	"example.com/sluice/engine"
	"example.com/sluice/internal/public"
	"example.com/sluice/storage"
)

// setDialer sets how a network, or its proxy, is reached.
func (b *Bouncer) setDialer(endpoint *engine.Endpoint, n storage.Network) {
	var dialer net.Dialer
	if n.Restricted {
		dialer.Control = public.Only
	}
	bind := n.Bind
	dial := dialer.DialContext
	if bind != "" {
		dial = func(ctx context.Context, _, address string) (net.Conn, error) {
			return dialFrom(ctx, dialer, bind, address)
		}
	}
	if b.dial != nil {
		dial = b.dial
	}
	endpoint.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return upstreamConn{journalled{conn, b.store}}, nil
	}
	endpoint.Resolve = lookUpHost
	endpoint.Wait = func(ctx context.Context, host string) error { return b.pacer.wait(ctx, host, bind) }
}

func lookUpHost(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip.Unmap()}, nil // the resolver would answer :: with 0.0.0.0 too
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}
	return ips, err
}

// An upstreamConn lets the store catch up between reads, when nobody owns the network.
// It is journalled so that a message leaves the outbox on disk before it leaves on the wire.
type upstreamConn struct {
	journalled
}

func (c upstreamConn) Read(p []byte) (int, error) {
	c.store.FlushAndThrottle()
	return c.Conn.Read(p)
}
