package bouncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"syscall"
	"time"
)

// acceptPause is the wait after a failed accept, such as for want of descriptors.
const acceptPause = 100 * time.Millisecond

// ListenOptions apply to every listener.
type ListenOptions struct {
	// AllowPlaintext permits irc:// on an address other than loopback.
	AllowPlaintext bool
}

// Listen accepts devices at a URL from [Bouncer.Start] until [Bouncer.Close]. It returns the URL
// with the port that was bound.
func (b *Bouncer) Listen(rawURL string, opts ListenOptions) (*url.URL, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "irc" {
		return nil, fmt.Errorf("cannot listen on %q: write it as irc://HOST:PORT", rawURL)
	}
	if !isLoopback(u.Hostname()) && !opts.AllowPlaintext {
		return nil, fmt.Errorf("%s would carry passwords in plain text beyond this machine; use a loopback address, or add --allow-plaintext", rawURL)
	}
	listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "6667")))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: the port is in use; choose another with --listen irc://127.0.0.1:PORT", rawURL)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", rawURL, err)
	}
	b.Accept(listener, b.ServeDevice)
	return &url.URL{Scheme: u.Scheme, Host: listener.Addr().String()}, nil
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
				b.running.Go(func() { serve(b.ctx, conn) })
			case errors.Is(err, net.ErrClosed):
				return
			default:
				b.log.Warn("cannot accept a connection", "err", err)
				time.Sleep(acceptPause)
			}
		}
	})
}
