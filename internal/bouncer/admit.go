package bouncer

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/transport"
)

const handshakeTimeout = 15 * time.Second

// admit serves a new connection, within the limits on those that have not logged in. It speaks HTTP unless web is nil.
func (a *Acceptor) admit(ctx context.Context, conn net.Conn, policy *listenPolicy, web *transport.HTTPServer) {
	defer conn.Close()
	config, proxies := policy.tls, policy.proxies
	refuse := func(reason string) {
		a.refusals.Do(func() { a.log.Warn("refusing connections", "peer", conn.RemoteAddr().String(), "reason", reason) })
		if config == nil && web == nil {
			_, _ = io.WriteString(conn, "ERROR :"+reason+"\r\n")
		}
	}
	release, err := a.budget.Admit()
	if err != nil {
		refuse("Too many connections: " + err.Error())
		return
	}
	defer release()
	// A proxy's connections are many people's, so only the limit on all applies to them.
	enter := func() (leave func(), ok bool) {
		if proxies.Has(conn.RemoteAddr()) {
			return a.unauthenticated.Enter(netip.Addr{})
		}
		return a.unauthenticated.Enter(accounts.AddressOf(conn.RemoteAddr()))
	}
	leave, ok := enter()
	if direct := conn; ok && proxies.Has(conn.RemoteAddr()) {
		stop := context.AfterFunc(ctx, func() { _ = direct.Close() })
		conn = transport.ReadProxyHeader(conn)
		stop()
		leave()
		leave, ok = enter()
	}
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
			a.log.Debug("handshake failed", "peer", conn.RemoteAddr().String(), "err", err)
			return
		}
		if upper = secure; len(secure.ConnectionState().PeerCertificates) > 0 {
			peer.Certificate = engine.Fingerprint(secure.ConnectionState().PeerCertificates[0])
		}
	}
	if web == nil {
		a.devices.Serve(ctx, upper, peer)
	} else {
		web.ServeConn(context.WithValue(ctx, peerKey{}, httpPeer{peer, conn.RemoteAddr(), policy}), upper)
	}
}

// An httpPeer is the far end of an HTTP connection.
type httpPeer struct {
	device.Peer
	remote net.Addr
	policy *listenPolicy
}

type peerKey struct{}

// peerOf returns who has made a request, behind any trusted proxies. It is empty if no listener of ours has received the request.
func peerOf(r *http.Request) httpPeer {
	peer, ok := r.Context().Value(peerKey{}).(httpPeer)
	if ok {
		peer.Remote = peer.policy.proxies.Client(peer.remote, r.Header)
	}
	return peer
}

// AddressOf returns the address by which the logins in a request are throttled.
func AddressOf(r *http.Request) netip.Addr { return accounts.AddressOf(peerOf(r).Remote) }

// WebSocketHandler serves IRC over WebSocket, on a listener of a's.
func (a *Acceptor) WebSocketHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer := peerOf(r)
		conn, err := transport.AcceptWebSocket(w, r, peer.policy.origins)
		if err != nil {
			a.log.Debug("handshake failed", "peer", peer.Remote.String(), "err", err)
			return
		}
		a.devices.Serve(a.ctx, conn, peer.Peer)
	})
}
