package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/proxy"

	"example.com/sluice/internal/wire"
)

const dialTimeout = 30 * time.Second

// An Endpoint says where a server is and how to reach it.
type Endpoint struct {
	// URL is ircs://host[:port] for TLS, irc://host[:port] for plain text, or
	// wss:// or ws:// with an optional path for a WebSocket.
	URL string
	// TLS adjusts TLS, for instance to trust a private authority or present a
	// client certificate. Nil verifies the server against the system's authorities.
	TLS *tls.Config
	// Pin is the SHA-256 of the server's certificate, in hexadecimal. If set,
	// that certificate is accepted whoever signed it, and no other is.
	Pin string
	// Proxy is socks5://[user:password@]host[:port]. The proxy resolves the server's name.
	Proxy string
	// Dial makes the connection to the server or the proxy. Nil means a plain [net.Dialer].
	Dial DialFunc
}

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

var defaultPorts = map[string]string{"irc": "6667", "ircs": "6697", "ws": "80", "wss": "443"}

// ParseURL reads the URL of a server.
func ParseURL(raw string) (Address, error) {
	u, err := url.Parse(raw)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return Address{}, errors.New("the server's URL must be ircs://HOST[:PORT] for TLS, irc:// for plain text, or wss:// or ws:// for a WebSocket")
	}
	a := Address{
		Host: u.Hostname(), Port: cmp.Or(u.Port(), defaultPorts[u.Scheme]),
		Secure: u.Scheme == "ircs" || u.Scheme == "wss", WebSocket: u.Scheme[0] == 'w',
	}
	switch {
	case u.User != nil:
		return Address{}, errors.New("the server's URL must not hold a user or password")
	case u.Fragment != "", !a.WebSocket && (u.Path != "" && u.Path != "/" || u.RawQuery != ""):
		return Address{}, errors.New("the server's URL must end after the port; channels are a separate setting")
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
	address, urlErr := ParseURL(e.URL)
	_, proxyErr := e.dialer()
	_, pinErr := parsePin(e.Pin)
	if urlErr == nil && e.Pin != "" && !address.Secure {
		return errors.New("a certificate can be pinned only with ircs:// or wss://")
	}
	return cmp.Or(urlErr, proxyErr, pinErr)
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
	socks, err := proxy.FromURL(u, direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext, nil
}

// connect makes a connection to address, which is that of e or its upgrade.
func (e Endpoint) connect(ctx context.Context, address Address) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	dial, err := e.dialer()
	if err != nil {
		return nil, err
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(address.Host, address.Port))
	if err != nil {
		return nil, err
	}
	upper := conn
	if address.Secure {
		secure := tls.Client(conn, e.tlsConfig(address.Host))
		upper, err = secure, secure.HandshakeContext(ctx)
	}
	if address.WebSocket && err == nil {
		upper, err = wire.DialWebSocket(ctx, e.URL, upper)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return upper, nil
}
