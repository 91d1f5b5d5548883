package dial

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// minHostBits keeps the chance small that two users get one address.
const minHostBits = 16

// A SourcePrefix gives each user an address of their own to connect from, out of a range that
// is routed to this machine. Networks ban by address, so one user's ban then spares the others.
type SourcePrefix struct {
	prefix netip.Prefix
	// key keeps others from working out whose an address is.
	key []byte
}

// NewSourcePrefix returns an error unless this machine takes packets for all of prefix.
func NewSourcePrefix(prefix string, key []byte) (*SourcePrefix, error) {
	parsed, err := netip.ParsePrefix(prefix)
	if err != nil || parsed.Addr().BitLen()-parsed.Bits() < minHostBits || parsed.Addr().Is4In6() {
		return nil, fmt.Errorf("the source prefix is a range of at least 65,536 addresses, such as 2001:db8:1::/64, not %q", prefix)
	}
	p := &SourcePrefix{parsed.Masked(), key}
	if err := reachesItself(p.Address("")); err != nil {
		return nil, fmt.Errorf("%s is not routed to this machine (%w); on Linux, run 'ip route add local %[1]s dev lo'", p.prefix, err)
	}
	return p, nil
}

// Address returns a user's address, which is always the same for one key.
func (p *SourcePrefix) Address(user string) netip.Addr {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(user))
	address, host := p.prefix.Addr().AsSlice(), mac.Sum(nil)
	for i, mask := range net.CIDRMask(p.prefix.Bits(), p.prefix.Addr().BitLen()) {
		address[i] |= host[i] &^ mask
	}
	result, _ := netip.AddrFromSlice(address)
	return result
}

// From returns a Func that connects from a user's address. A server that cannot be reached by the prefix's family
// is reached by the other, from this machine's usual address. publicOnly is as for [From].
func (p *SourcePrefix) From(user string, publicOnly bool) Func {
	source := p.Address(user)
	own := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(netip.AddrPortFrom(source, 0)), Timeout: familyTimeout}
	own.Control = func(network, address string, raw syscall.RawConn) error {
		if publicOnly {
			if err := PublicOnly(network, address, raw); err != nil {
				return err
			}
		}
		return allowAnySource(network, address, raw)
	}
	otherFamily := map[string]string{"4": "tcp6", "6": "tcp4"}[family(source)]
	return func(ctx context.Context, _, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address) // the engine built the address, so it is well formed
		targets, err := LookUpHost(ctx, host)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(targets, sameFamily(source)) {
			conn, err := own.DialContext(ctx, "tcp"+family(source), address)
			if err == nil || len(slices.DeleteFunc(targets, sameFamily(source))) == 0 {
				return conn, err
			}
		}
		return From("", publicOnly)(ctx, otherFamily, address)
	}
}

// familyTimeout leaves time to try the other family.
const familyTimeout = 15 * time.Second

// reachesItself sends a datagram from an address to itself.
func reachesItself(address netip.Addr) error {
	config := net.ListenConfig{Control: allowAnySource}
	socket, err := config.ListenPacket(context.Background(), "udp", netip.AddrPortFrom(address, 0).String())
	if err != nil {
		return err
	}
	defer socket.Close()
	_, err = socket.WriteTo([]byte{0}, socket.LocalAddr())
	if err = errors.Join(err, socket.SetReadDeadline(time.Now().Add(time.Second))); err == nil {
		_, _, err = socket.ReadFrom(make([]byte, 1))
	}
	return err
}
