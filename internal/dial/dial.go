// Package dial decides how and when outgoing connections are made: from which
// local address, to which addresses at all, and how often to one host.
package dial

import (
	"context"
	"net"
	"net/netip"
)

// A Func makes a connection, as [net.Dialer.DialContext] does.
type Func func(ctx context.Context, network, address string) (net.Conn, error)

// From returns a Func that connects from the local address bind, or from any
// if that is empty. With publicOnly it refuses what [PublicOnly] refuses.
func From(bind string, publicOnly bool) Func {
	var dialer net.Dialer
	if publicOnly {
		dialer.Control = PublicOnly
	}
	if bind == "" {
		return dialer.DialContext
	}
	return func(ctx context.Context, _, address string) (net.Conn, error) {
		return dialFrom(ctx, dialer, bind, address)
	}
}

// LookUpHost returns the addresses of a host name, or of a literal address.
func LookUpHost(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip.Unmap()}, nil // the resolver would answer :: with 0.0.0.0 too
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}
	return ips, err
}

// IsLoopback reports whether host names this machine alone.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
