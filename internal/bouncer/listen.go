package bouncer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/panics"
	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

const (
	// acceptPause is the wait after a failed accept, such as when descriptors have run out.
	acceptPause      = 100 * time.Millisecond
	handshakeTimeout = 15 * time.Second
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

// Listen accepts connections at a URL from [Bouncer.Start] until [Bouncer.Close].
// It returns the URL with the port that was bound.
func (b *Bouncer) Listen(rawURL string, opts ListenOptions) (*url.URL, error) {
	u, err := url.Parse(rawURL)
	kind, known := schemes[cmp.Or(u, &url.URL{}).Scheme]
	if err != nil || !known {
		return nil, fmt.Errorf("cannot listen on %q: write it as irc://, ircs://, http://, https://, ws:// or wss://HOST:PORT, or unix:///PATH", rawURL)
	}
	var config *tls.Config
	switch {
	case kind.secure && opts.Certificate == nil:
		return nil, fmt.Errorf("%s needs a certificate; get one with --acme, or give it with --tls-cert and --tls-key", rawURL)
	case kind.secure:
		config = opts.tlsConfig(kind)
	case u.Scheme != "unix" && !dial.IsLoopback(u.Hostname()) && !opts.AllowPlaintext:
		return nil, fmt.Errorf("%s would carry passwords in plain text beyond this machine; use %ss:// or a loopback address, or add --allow-plaintext", rawURL, u.Scheme)
	}
	listener, err := b.bind(u)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: the address is in use; choose another with --listen", rawURL)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", rawURL, err)
	}
	var web *transport.HTTPServer
	if strings.HasPrefix(u.Scheme, "ws") {
		web = transport.StartHTTPServer(b.ctx, b.WebSocketHandler(opts.Origins), b.log)
	} else if kind.http {
		web = transport.StartHTTPServer(b.ctx, opts.Router, b.log)
	}
	b.Accept(listener, func(ctx context.Context, conn net.Conn) { b.admit(ctx, conn, config, web) })
	if u.Scheme == "unix" {
		return u, nil
	}
	return &url.URL{Scheme: u.Scheme, Host: listener.Addr().String()}, nil
}

func (b *Bouncer) bind(u *url.URL) (net.Listener, error) {
	var config net.ListenConfig
	if u.Scheme != "unix" {
		return config.Listen(b.ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), schemes[u.Scheme].defaultPort)))
	}
	path := u.Host + u.Path
	// A process that was killed has left its socket, which refuses connections.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
		if conn, err := new(net.Dialer).DialContext(b.ctx, "unix", path); err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // Listen says so if this failed
		}
	}
	return config.Listen(b.ctx, "unix", path)
}

// admit serves a new connection, within the limits on those that have not logged in. It has
// TLS unless config is nil, and speaks HTTP unless web is.
func (b *Bouncer) admit(ctx context.Context, conn net.Conn, config *tls.Config, web *transport.HTTPServer) {
	defer conn.Close()
	refuse := func(reason string) {
		b.refusals.Do(func() { b.log.Warn("refusing connections", "peer", conn.RemoteAddr().String(), "reason", reason) })
		if config == nil && web == nil {
			_, _ = io.WriteString(conn, "ERROR :"+reason+"\r\n")
		}
	}
	release, err := b.env.Budget.Admit()
	if err != nil {
		refuse("Too many connections: " + err.Error())
		return
	}
	defer release()
	leave, ok := b.unauthenticated.Enter(accounts.AddressOf(conn.RemoteAddr()))
	if !ok {
		refuse("Too many connections are waiting to log in")
		return
	}
	defer leave()
	peer, upper := device.Peer{Registered: leave}, conn
	if config != nil {
		deadline, cancel := context.WithTimeout(ctx, handshakeTimeout)
		secure := tls.Server(conn, config)
		err := secure.HandshakeContext(deadline)
		cancel()
		if err != nil {
			b.log.Debug("handshake failed", "peer", conn.RemoteAddr().String(), "err", err)
			return
		}
		if upper = secure; len(secure.ConnectionState().PeerCertificates) > 0 {
			peer.Certificate = engine.Fingerprint(secure.ConnectionState().PeerCertificates[0])
		}
	}
	if web == nil {
		b.ServeDevice(ctx, upper, peer)
	} else {
		web.ServeConn(context.WithValue(ctx, peerKey{}, httpPeer{peer, accounts.AddressOf(conn.RemoteAddr())}), upper)
	}
}

// An httpPeer is the far end of an HTTP connection.
type httpPeer struct {
	device.Peer
	address netip.Addr
}

type peerKey struct{}

// AddressOf returns the address by which the logins in a request are throttled.
func AddressOf(r *http.Request) netip.Addr {
	peer, _ := r.Context().Value(peerKey{}).(httpPeer)
	return peer.address
}

// WebSocketHandler serves IRC over WebSocket, on a listener of b's. origins is as in [ListenOptions].
func (b *Bouncer) WebSocketHandler(origins []string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := transport.AcceptWebSocket(w, r, origins)
		if err != nil {
			b.log.Debug("handshake failed", "peer", r.RemoteAddr, "err", err)
			return
		}
		peer, _ := r.Context().Value(peerKey{}).(httpPeer)
		b.ServeDevice(b.ctx, conn, peer.Peer)
	})
}

// Accept calls serve, in a goroutine of its own, with each connection to
// listener. [Bouncer.Close] closes the listener, cancels serve's context and
// waits for it.
func (b *Bouncer) Accept(listener net.Listener, serve func(context.Context, net.Conn)) {
	context.AfterFunc(b.ctx, func() { _ = listener.Close() })
	b.running.Go(func() {
		select {
		case <-b.started:
		case <-b.ctx.Done():
		}
		for {
			conn, err := listener.Accept()
			switch {
			case err == nil:
				b.running.Go(func() {
					if err := panics.Catch(func() { serve(b.ctx, conn) }); err != nil {
						panics.Log(b.log, "closed a connection after an internal error", err)
						_ = conn.Close()
					}
				})
			case errors.Is(err, net.ErrClosed):
				return
			default:
				b.log.Warn("cannot accept a connection", "err", err)
				time.Sleep(acceptPause)
			}
		}
	})
}
