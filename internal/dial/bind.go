package dial

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"

	"example.com/sluice/storage"
)

// A BindError says why connections cannot come from the address that a network names.
type BindError struct {
	bind, reason string
}

func (e *BindError) Error() string { return "the bind address " + e.bind + " " + e.reason }

// hostName needs a letter in its last label, so that a mistyped IPv4 address is not looked up.
var hostName = regexp.MustCompile(`^([\w-]+\.)*[\w-]*[a-zA-Z][\w-]*\.?$`)

// ValidateBind checks only the form, since a stored network must load even if its address has gone.
func ValidateBind(bind string) error {
	if ip, err := netip.ParseAddr(bind); bind == "" || err == nil && !ip.IsMulticast() || hostName.MatchString(bind) {
		return nil
	}
	return fmt.Errorf("%q cannot be a bind address: give one of this machine's IP addresses or names, without a port", bind)
}

// CheckBind reports a bind address that is not this machine's, or that is of
// another family than every server. It looks up no name but that of the bind address.
func CheckBind(ctx context.Context, n storage.Network) error {
	if err := ValidateBind(n.Bind); err != nil || n.Bind == "" {
		return err
	}
	sources, err := localAddresses(ctx, n.Bind)
	if err != nil {
		return fmt.Errorf("%w; give --bind an address that it has, or '' for any", err)
	}
	targets := n.URLs()
	if n.Proxy != "" {
		targets = []string{n.Proxy}
	}
	var host string
	for _, target := range targets {
		u, err := url.Parse(target)
		if err != nil {
			return nil //nolint:nilerr // the engine reports a bad URL, without quoting any password in it
		}
		host = u.Hostname()
		if ip, err := netip.ParseAddr(host); err != nil || slices.ContainsFunc(sources, sameFamily(ip)) {
			return nil //nolint:nilerr // a name's family is known only when it is dialled
		}
	}
	return fmt.Errorf("%w; give --bind an address of the other family, or '' for any", familyError(n.Bind, sources[0], host))
}

// localAddresses returns the addresses of bind that this machine can send from, which are at least one.
func localAddresses(ctx context.Context, bind string) ([]netip.Addr, error) {
	ips, err := LookUpHost(ctx, bind)
	if err != nil {
		return nil, &BindError{bind, "cannot be resolved to one of this machine's"}
	}
	// Binding is the only sure test: a machine may answer for a whole range that no interface lists.
	ips = slices.DeleteFunc(ips, func(ip netip.Addr) bool {
		socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
		return err != nil || socket.Close() != nil
	})
	if len(ips) == 0 {
		return nil, &BindError{bind, "is not this machine's"}
	}
	return ips, nil
}

// dialFrom connects to address from bind, and never from another address.
func dialFrom(ctx context.Context, dialer net.Dialer, bind, address string) (net.Conn, error) {
	sources, err := localAddresses(ctx, bind)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(address) // the engine built the address, so it is well formed
	targets, err := LookUpHost(ctx, host)
	if err != nil {
		return nil, err
	}
	var failures error
	for _, source := range sources {
		if !slices.ContainsFunc(targets, sameFamily(source)) {
			continue
		}
		// The family is named since an unspecified source, such as ::, does not limit it.
		dialer.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(source, 0))
		conn, err := dialer.DialContext(ctx, "tcp"+family(source), address)
		if err == nil {
			return conn, nil
		}
		failures = cmp.Or(failures, err)
	}
	return nil, cmp.Or(failures, familyError(bind, sources[0], host))
}

func family(ip netip.Addr) string {
	if ip.Unmap().Is4() {
		return "4"
	}
	return "6"
}

func sameFamily(ip netip.Addr) func(netip.Addr) bool {
	return func(other netip.Addr) bool { return family(other) == family(ip) }
}

func familyError(bind string, source netip.Addr, host string) error {
	return &BindError{bind, fmt.Sprintf("is IPv%s, and %s has no IPv%[1]s address", family(source), host)}
}
