package transport

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/pires/go-proxyproto"
)

// Proxies lists the reverse proxies that are believed when they say whose connection they pass on.
type Proxies []netip.Prefix

// ParseProxies reads addresses and ranges.
func ParseProxies(texts []string) (proxies Proxies, _ error) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("a trusted proxy is an address or a range, such as 127.0.0.1 or 10.0.0.0/8, not %q", text)
		}
		if prefix.Bits() == 0 {
			return nil, fmt.Errorf("trusting %s would let anyone claim any address; list only your proxies", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

// Has reports whether remote is one of the proxies.
func (ps Proxies) Has(remote net.Addr) bool {
	tcp, ok := remote.(*net.TCPAddr)
	return ok && slices.ContainsFunc(ps, func(p netip.Prefix) bool { return p.Contains(tcp.AddrPort().Addr().Unmap().WithZone("")) })
}

// ReadProxyHeader waits for the first bytes from a proxy. If they are a header of the PROXY protocol, the
// connection that it returns has the address in it. After a bad header, its first read fails.
func ReadProxyHeader(conn net.Conn) net.Conn {
	proxied := proxyproto.NewConn(conn, proxyproto.WithPolicy(proxyproto.USE), proxyproto.SetReadHeaderTimeout(headerTimeout))
	proxied.ProxyHeader()
	return proxied
}

// Client returns who made a request that came from remote. Each proxy adds its own peer to
// X-Forwarded-For, so that is the last address that is not a proxy's. Those before it are the client's own claims.
func (ps Proxies) Client(remote net.Addr, header http.Header) net.Addr {
	for _, text := range slices.Backward(strings.Split(strings.Join(header.Values("X-Forwarded-For"), ","), ",")) {
		text = strings.TrimSpace(text)
		forwarded, err := netip.ParseAddrPort(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			forwarded, err = netip.AddrPortFrom(address, 0), nil
		}
		if err != nil || !ps.Has(remote) {
			break
		}
		remote = net.TCPAddrFromAddrPort(netip.AddrPortFrom(forwarded.Addr().WithZone(""), forwarded.Port()))
	}
	return remote
}
