package bouncer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

// ListenOptions apply to every listener.
type ListenOptions struct {
	// AllowPlaintext permits irc://, ws:// and http:// on an address other than loopback.
	AllowPlaintext bool
	// Certificate gives the certificate for each TLS handshake. It is nil if there is none.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// ChallengeProtocol, if set, is the ALPN protocol of a certificate authority that only wants a handshake.
	ChallengeProtocol string
	// Origins lists the hosts of other sites whose pages may open a WebSocket, as patterns of path.Match.
	Origins []string
	// Proxies may say whose connection or request they pass on.
	Proxies transport.Proxies
	// Router serves http:// and https://.
	Router http.Handler
}

// A scheme is a kind of listener.
type scheme struct {
	defaultPort  string
	secure, http bool
}

var schemes = map[string]scheme{
	"unix": {},
	"irc":  {wire.DefaultPort("irc"), false, false}, "ircs": {wire.DefaultPort("ircs"), true, false},
	"ws": {"80", false, true}, "wss": {"443", true, true},
	"http": {"80", false, true}, "https": {"443", true, true},
}

func (opts *ListenOptions) tlsConfig(kind scheme) *tls.Config {
	config := &tls.Config{GetCertificate: opts.Certificate}
	if !kind.http { // a browser would ask its user to pick one
		config.ClientAuth = tls.RequestClientCert
	}
	if opts.ChallengeProtocol != "" {
		// Offering it to all would refuse each client that asks for another protocol.
		challenge := &tls.Config{GetCertificate: opts.Certificate, NextProtos: []string{opts.ChallengeProtocol}}
		config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if slices.Equal(hello.SupportedProtos, challenge.NextProtos) {
				return challenge, nil
			}
			return nil, nil
		}
	}
	return config
}

// Check returns why these options do not allow listening at a URL, or nil.
func (opts *ListenOptions) Check(rawURL string) error {
	u, err := url.Parse(rawURL)
	switch kind, known := schemes[cmp.Or(u, &url.URL{}).Scheme]; {
	case err != nil || !known:
		return fmt.Errorf("cannot listen on %q: write it as irc://, ircs://, http://, https://, ws:// or wss://HOST:PORT, or unix:///PATH", rawURL)
	case kind.secure && opts.Certificate == nil:
		return fmt.Errorf("%s needs a certificate; get one with --acme, or give it with --tls-cert and --tls-key", rawURL)
	case !kind.secure && u.Scheme != "unix" && !dial.IsLoopback(u.Hostname()) && !opts.AllowPlaintext:
		return fmt.Errorf("%s would carry passwords in plain text beyond this machine; use %ss:// or a loopback address, or add --allow-plaintext", rawURL, u.Scheme)
	default:
		return nil
	}
}

// A Listener accepts connections at one address.
type Listener struct {
	// URL has the port that was bound.
	URL *url.URL

	socket net.Listener
	// web is nil unless it speaks HTTP.
	web    *transport.HTTPServer
	policy atomic.Pointer[listenPolicy]
}

// A listenPolicy is what a new connection is held to. tls is nil for plain text.
type listenPolicy struct {
	tls     *tls.Config
	origins []string
	proxies transport.Proxies
}

// SetOptions applies the certificate, origins and proxies of opts to the connections that are yet to come.
func (l *Listener) SetOptions(opts ListenOptions) {
	policy := &listenPolicy{origins: opts.Origins, proxies: opts.Proxies}
	if kind := schemes[l.URL.Scheme]; kind.secure {
		policy.tls = opts.tlsConfig(kind)
	}
	l.policy.Store(policy)
}

// Close stops accepting. The connections that it has accepted go on.
func (l *Listener) Close() error { return l.socket.Close() }

// Listen accepts connections at a URL from [Bouncer.Start] until [Bouncer.Close].
func (a *Acceptor) Listen(rawURL string, opts ListenOptions) (*Listener, error) {
	if err := opts.Check(rawURL); err != nil {
		return nil, err
	}
	u, _ := url.Parse(rawURL) // Check has parsed it
	socket, err := a.bind(u)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: the address is in use; choose another with --listen", rawURL)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", rawURL, err)
	}
	l := &Listener{URL: u, socket: socket}
	if u.Scheme != "unix" {
		l.URL = &url.URL{Scheme: u.Scheme, Host: socket.Addr().String()}
	}
	if strings.HasPrefix(u.Scheme, "ws") {
		l.web = transport.StartHTTPServer(a.ctx, a.WebSocketHandler(), a.log)
	} else if schemes[u.Scheme].http {
		l.web = transport.StartHTTPServer(a.ctx, opts.Router, a.log)
	}
	if l.web != nil {
		context.AfterFunc(a.devices.Leaving, l.web.CloseWhenIdle)
	}
	l.SetOptions(opts)
	a.Accept(socket, func(ctx context.Context, conn net.Conn) { a.admit(ctx, conn, l.policy.Load(), l.web) })
	return l, nil
}

// ListenTCP binds an address, or takes over the socket that an earlier process had there.
func (a *Acceptor) ListenTCP(address string) (net.Listener, error) {
	return a.Sockets.Listen("tcp "+address, func() (net.Listener, error) { return new(net.ListenConfig).Listen(a.ctx, "tcp", address) })
}

func (a *Acceptor) bind(u *url.URL) (net.Listener, error) {
	if u.Scheme != "unix" {
		return a.ListenTCP(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), schemes[u.Scheme].defaultPort)))
	}
	path := u.Host + u.Path
	return a.Sockets.Listen("unix "+path, func() (net.Listener, error) { return a.bindUnix(path) })
}

func (a *Acceptor) bindUnix(path string) (net.Listener, error) {
	// A process that was killed has left its socket, which refuses connections.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
		if conn, err := new(net.Dialer).DialContext(a.ctx, "unix", path); err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // Listen says so if this failed
		}
	}
	return new(net.ListenConfig).Listen(a.ctx, "unix", path)
}
