package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/proxy"

	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

const dialTimeout = 30 * time.Second

// An Endpoint says where a server is and how to reach it.
type Endpoint struct {
	// URL is ircs://host[:port] for TLS, irc://host[:port] for plain text, or
	// wss:// or ws:// with an optional path for a WebSocket.
	URL string
	// MoreURLs lists the network's other servers, which are tried in turn. See [FailoverError].
	MoreURLs []string
	// Passwords, if not nil, gives each server's password by its URL, in place of [Config.Password].
	Passwords map[string]string
	// TLS adjusts TLS, for instance to trust a private authority or present a
	// client certificate. Nil verifies the server against the system's authorities.
	TLS *tls.Config
	// Pin is the SHA-256 or SHA-512 of the server's certificate, in hexadecimal. If set,
	// that certificate is accepted whoever signed it, and no other is. Separate
	// several by commas; each then counts for every server.
	Pin string
	// Proxy is socks5://[user:password@]host[:port]. The proxy resolves the server's name.
	Proxy string
	// Dial makes the connection to the server or the proxy. Nil means a plain [net.Dialer].
	Dial DialFunc
	// Resolve lists the addresses of a name, so that the others can be tried when
	// one accepts the connection and then fails. Nil means the system's resolver,
	// or none if Dial is set. It is not used with a proxy.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Wait, if set, is called with the server's host before each dial, and may
	// delay it for any time. It must return once ctx is done.
	Wait func(ctx context.Context, host string) error
}

// MaxServers bounds the URLs of an [Endpoint].
const MaxServers = 64

func (e Endpoint) urls() []string { return append([]string{e.URL}, e.MoreURLs...) }

// A DialFunc is like [net.Dialer.DialContext].
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Dial lets a DialFunc carry a proxy's connections.
func (f DialFunc) Dial(network, address string) (net.Conn, error) {
	return f(context.Background(), network, address)
}

// DialContext calls f.
func (f DialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return f(ctx, network, address)
}

// An Address is a parsed server URL.
type Address struct {
	Host      string
	Port      string
	Secure    bool
	WebSocket bool
}

// ParseURL reads the URL of a server.
func ParseURL(raw string) (Address, error) {
	u, err := url.Parse(raw)
	if err != nil || wire.DefaultPort(u.Scheme) == "" || u.Hostname() == "" {
		return Address{}, errors.New("the server's URL must be ircs://HOST[:PORT] for TLS, irc:// for plain text, or wss:// or ws:// for a WebSocket")
	}
	a := Address{
		Host: u.Hostname(), Port: cmp.Or(u.Port(), wire.DefaultPort(u.Scheme)),
		Secure: u.Scheme == "ircs" || u.Scheme == "wss", WebSocket: u.Scheme[0] == 'w',
	}
	switch {
	case u.User != nil:
		return Address{}, errors.New("the server's URL must not hold a user or password")
	case u.Fragment != "", !a.WebSocket && (u.Path != "" && u.Path != "/" || u.RawQuery != ""):
		return Address{}, errors.New("the server's URL must end after the port; channels are a separate setting")
	case strings.ContainsAny(a.Host, "[]"):
		return Address{}, errors.New("the server's URL may have brackets only around an IPv6 address")
	case !validPort(a.Port):
		return Address{}, fmt.Errorf("%s is not a port: use 1 to 65535", a.Port)
	}
	return a, nil
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}

// Validate reports the first setting of e that cannot be used.
func (e Endpoint) Validate() error {
	urls := e.urls()
	if len(urls) > MaxServers {
		return fmt.Errorf("a network may have %d servers", MaxServers)
	}
	for i, raw := range urls {
		address, err := ParseURL(raw)
		if err == nil && e.Pin != "" && !address.Secure {
			err = errors.New("a certificate can be pinned only with ircs:// or wss://")
		}
		err = cmp.Or(err, Config{Nick: "me", Password: e.Passwords[raw]}.Validate())
		if err != nil && len(urls) > 1 {
			err = fmt.Errorf("server %d: %w", i+1, err) // the URL may hold a password
		}
		if err != nil {
			return err
		}
	}
	_, proxyErr := e.dialer()
	_, pinErr := parsePins(e.Pin)
	return cmp.Or(proxyErr, pinErr)
}

func (e Endpoint) dialer() (DialFunc, error) {
	direct := e.Dial
	if direct == nil {
		direct = new(net.Dialer).DialContext
	}
	if e.Proxy == "" {
		return direct, nil
	}
	u, err := url.Parse(e.Proxy)
	if err != nil || u.Scheme != "socks5" && u.Scheme != "socks5h" || u.Hostname() == "" {
		return nil, errors.New("the proxy's URL must be socks5://HOST[:PORT]")
	}
	// Once the proxy has connected it passes bytes on unchanged, so its own wrapper is dropped.
	return func(ctx context.Context, network, address string) (conn net.Conn, _ error) {
		socks, err := proxy.FromURL(u, DialFunc(func(ctx context.Context, network, address string) (_ net.Conn, err error) {
			conn, err = direct(ctx, network, address)
			return conn, err
		}))
		if err == nil {
			_, err = socks.(proxy.ContextDialer).DialContext(ctx, network, address)
		}
		if err != nil {
			return nil, err
		}
		return conn, nil
	}, nil
}

// resolve returns the addresses of host, or none if they cannot be known.
func (e Endpoint) resolve(ctx context.Context, host string) (ips []netip.Addr) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	// A failure leaves only the address that the dialer picks.
	switch _, notIP := netip.ParseAddr(host); {
	case e.Proxy != "" || notIP == nil:
	case e.Resolve != nil:
		ips, _ = e.Resolve(ctx, host)
	case e.Dial == nil:
		ips, _ = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	var unique []netip.Addr
	for _, ip := range ips {
		if !slices.Contains(unique, ip.Unmap()) {
			unique = append(unique, ip.Unmap())
		}
	}
	return unique
}

// A target is where one attempt goes.
type target struct {
	url string
	// address is that of url, or its upgrade to TLS.
	address Address
	// ip is zero to let the dialer choose among the addresses of the host.
	ip netip.Addr
}

// connect makes a connection to t. It also returns the address that accepted
// it, if there is one and it is known, even if a handshake then failed.
func (e Endpoint) connect(ctx context.Context, t target) (_ net.Conn, remote netip.Addr, _ error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	dial, err := e.dialer()
	if err != nil {
		return nil, remote, err
	}
	host := t.address.Host
	if t.ip.IsValid() {
		host = t.ip.String()
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(host, t.address.Port))
	if err != nil {
		return nil, remote, err
	}
	if tcp, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		remote = tcp.AddrPort().Addr().Unmap()
	}
	upper := conn
	if t.address.Secure {
		secure := tls.Client(conn, e.TLSConfig(t.address.Host))
		upper, err = secure, secure.HandshakeContext(ctx)
	}
	if t.address.WebSocket && err == nil {
		upper, err = transport.DialWebSocket(ctx, t.url, upper)
	}
	if err != nil {
		_ = conn.Close()
		return nil, remote, err
	}
	return upper, remote, nil
}
