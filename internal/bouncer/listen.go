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
	"net/url"
	"os"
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
	// AllowPlaintext permits irc:// and ws:// on an address other than loopback.
	AllowPlaintext bool
	// Certificate gives the certificate for each TLS handshake. It is nil if there is none.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// Origins lists the hosts of other sites whose pages may open a WebSocket, as patterns of path.Match.
	Origins []string
}

// Listen accepts devices at a URL from [Bouncer.Start] until [Bouncer.Close].
// It returns the URL with the port that was bound.
func (b *Bouncer) Listen(rawURL string, opts ListenOptions) (*url.URL, error) {
	u, err := url.Parse(rawURL)
	if err != nil || wire.DefaultPort(u.Scheme) == "" && u.Scheme != "unix" {
		return nil, fmt.Errorf("cannot listen on %q: write it as irc://, ircs://, ws:// or wss://HOST:PORT, or unix:///PATH", rawURL)
	}
	var config *tls.Config
	switch secure := u.Scheme == "ircs" || u.Scheme == "wss"; {
	case secure && opts.Certificate == nil:
		return nil, fmt.Errorf("%s needs a certificate; give it with --tls-cert and --tls-key", rawURL)
	case secure:
		config = &tls.Config{GetCertificate: opts.Certificate}
		if u.Scheme == "ircs" { // a browser would ask its user to pick one
			config.ClientAuth = tls.RequestClientCert
		}
	case u.Scheme != "unix" && !dial.IsLoopback(u.Hostname()) && !opts.AllowPlaintext:
		return nil, fmt.Errorf("%s would carry passwords in plain text beyond this machine; use ircs://, wss:// or a loopback address, or add --allow-plaintext", rawURL)
	}
	listener, err := b.bind(u)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: the address is in use; choose another with --listen", rawURL)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", rawURL, err)
	}
	b.Accept(listener, func(ctx context.Context, conn net.Conn) {
		b.handshake(ctx, conn, config, u.Scheme[0] == 'w', opts.Origins)
	})
	if u.Scheme == "unix" {
		return u, nil
	}
	return &url.URL{Scheme: u.Scheme, Host: listener.Addr().String()}, nil
}

func (b *Bouncer) bind(u *url.URL) (net.Listener, error) {
	var config net.ListenConfig
	if u.Scheme != "unix" {
		return config.Listen(b.ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), wire.DefaultPort(u.Scheme))))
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

// handshake takes a new connection through TLS and WebSocket, within the limits on those that have not logged in.
func (b *Bouncer) handshake(ctx context.Context, conn net.Conn, config *tls.Config, webSocket bool, origins []string) {
	defer conn.Close()
	refuse := func(reason string) {
		b.refusals.Do(func() { b.log.Warn("refusing connections", "peer", conn.RemoteAddr().String(), "reason", reason) })
		if config == nil && !webSocket {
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
	deadline, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	peer, upper := device.Peer{Registered: leave}, conn
	stop := context.AfterFunc(deadline, func() { _ = conn.Close() })
	if config != nil {
		secure := tls.Server(conn, config)
		upper, err = secure, secure.HandshakeContext(deadline)
		if err == nil && len(secure.ConnectionState().PeerCertificates) > 0 {
			peer.Certificate = engine.Fingerprint(secure.ConnectionState().PeerCertificates[0])
		}
	}
	if webSocket && err == nil {
		upper, err = transport.AcceptWebSocket(upper, origins)
	}
	if !stop() || err != nil {
		b.log.Debug("handshake failed", "peer", conn.RemoteAddr().String(), "err", err)
		return
	}
	b.ServeDevice(ctx, upper, peer)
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
