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
)

const dialTimeout = 30 * time.Second

// An Endpoint says where a server is and how to reach it.
type Endpoint struct {
	// URL is ircs://host[:port] for TLS or irc://host[:port] for plain text.
	URL string
	// TLS adjusts TLS, for instance to trust a private authority. Nil verifies
	// the server against the system's authorities.
	TLS *tls.Config
	// Dial makes the underlying connection. Nil means a plain [net.Dialer].
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// An Address is a parsed server URL.
type Address struct {
	Host   string
	Port   string
	Secure bool
}

// ParseURL reads the URL of a server.
func ParseURL(raw string) (Address, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "irc" && u.Scheme != "ircs" || u.Hostname() == "" {
		return Address{}, errors.New("the server's URL must be ircs://HOST[:PORT] for TLS, or irc://HOST[:PORT] for plain text")
	}
	if u.User != nil {
		return Address{}, errors.New("the server's URL must not hold a user or password")
	}
	if u.Path != "" && u.Path != "/" || u.RawQuery != "" || u.Fragment != "" {
		return Address{}, errors.New("the server's URL must end after the port; channels are a separate setting")
	}
	a := Address{Host: u.Hostname(), Port: cmp.Or(u.Port(), "6667"), Secure: u.Scheme == "ircs"}
	if a.Secure {
		a.Port = cmp.Or(u.Port(), "6697")
	}
	if n, err := strconv.ParseUint(a.Port, 10, 16); err != nil || n == 0 {
		return Address{}, fmt.Errorf("%s is not a port: use 1 to 65535", a.Port)
	}
	return a, nil
}

func (e Endpoint) connect(ctx context.Context) (net.Conn, error) {
	address, err := ParseURL(e.URL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	dial := e.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(address.Host, address.Port))
	if err != nil || !address.Secure {
		return conn, err
	}
	config := cmp.Or(e.TLS, &tls.Config{}).Clone()
	config.ServerName = cmp.Or(config.ServerName, address.Host)
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}
