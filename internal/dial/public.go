package dial

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// ErrPrivate is the error with which [PublicOnly] refuses an address.
var ErrPrivate = errors.New("the address is this machine's or a private one")

// reserved lists what is not public although netip calls it global and not private.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carriers' and overlay networks
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

// translated addresses end in the IPv4 address that they reach.
var translated = netip.MustParsePrefix("64:ff9b::/96")

// PublicOnly is a net.Dialer's Control that refuses all but public addresses. It sees
// each address after the name is resolved, so no DNS answer gets around it.
func PublicOnly(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	ip := target.Addr().Unmap().WithZone("")
	if translated.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	if err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() || isOurs(ip) ||
		slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return ErrPrivate
	}
	return nil
}

// IsPrivateHost reports whether [PublicOnly] is sure to refuse a host, without looking up its name.
func IsPrivateHost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return IsLoopback(host) || err == nil && PublicOnly("tcp", netip.AddrPortFrom(ip, 0).String(), nil) != nil
}

// isOurs reports whether ip is one of this machine's, which a firewall may let us reach and nobody else.
func isOurs(ip netip.Addr) bool {
	addresses, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(a net.Addr) bool {
		own, ok := a.(*net.IPNet)
		return ok && own.IP.Equal(ip.AsSlice())
	})
}
