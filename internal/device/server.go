// Package device serves IRC to the user's own clients: login, capabilities,
// commands, rendering and playback. An attached device is a [network.Receiver].
//
// commands.go lists the commands, and caps.go the capabilities.
//
// # Locking
//
// Until a device is attached to a network, only its own goroutine uses it. From
// then on that network's lock guards it. A function that takes a
// [network.Locked] or a reply runs with the lock held and must not wait. It
// leaves slow work on the device's jobs, which come back through device.do.
package device

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/work"
	"example.com/sluice/internal/panics"
	"example.com/sluice/internal/push"
	"example.com/sluice/internal/transport"
	"example.com/sluice/storage"
)

// Networks changes the users' networks. No network's lock may be held in a call.
type Networks interface {
	// Running returns a user's networks, oldest first. The caller must not modify the result.
	Running(user string) []*network.Network
	Add(storage.Network, []engine.Channel) (storage.NetworkID, error)
	Update(user, name string, change func(*storage.Network), channels []engine.Channel) error
	Remove(user, name string) error
}

// A Host is the rest of the bouncer, as its devices use it. No network's lock may be held in a call.
type Host interface {
	// DeviceAttached is called once one of a user's devices has been welcomed.
	DeviceAttached(user string) error
	// RunBot runs a command that was given to the service bot.
	RunBot(caller accounts.Caller, args []string, out io.Writer) error
}

// A Server holds what all devices share. Set its exported fields before use.
type Server struct {
	Host     Host
	Networks Networks
	Rules    RuleStore
	Accounts *accounts.Registry
	Store    *storage.Store
	Push     *push.Service
	Log      *slog.Logger
	Version  string
	// Filehost is the URL that takes uploads, if there is one.
	Filehost string
	// Leaving is done when the devices are to leave for an upgrade.
	Leaving context.Context
	// Running counts the goroutines that must end before Store is closed.
	Running *sync.WaitGroup

	lists networkLists
	// silent counts the devices that have not answered a [Server.Probe].
	silent atomic.Int64
}

// A Peer is what is known of a connection before it has said anything.
type Peer struct {
	// Login, if set, is what the connection is logged in as, with no password.
	Login string
	// Certificate is the fingerprint of the one that it presented, if any.
	Certificate string
	// Remote, if set, is where it comes from, in place of the far end of the connection.
	Remote net.Addr
	// Registered, if set, is called once it has logged in and registered.
	Registered func()
}

// Serve speaks IRC to a client until the connection ends or ctx is done.
func (s *Server) Serve(ctx context.Context, conn net.Conn, peer Peer) {
	remote := cmp.Or(peer.Remote, conn.RemoteAddr())
	log := s.Log.With("peer", remote.String())
	d := &device{
		server: s, nick: "*", negotiation: negotiation{offered: allCaps, external: peer.Certificate != ""},
		out:          output{writer: transport.NewWriter(network.FlushingConn{Conn: conn, Store: s.Store}, liveBudget)},
		registration: &registration{log: log, peer: peer, address: accounts.AddressOf(remote), host: hostOf(remote)},
	}
	d.out.logger.Store(log)
	d.stream = stream{device: d, gone: make(chan struct{}), feeder: work.Queue{Group: jobGroup{d}}}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		d.departure.closeWrite = half.CloseWrite
	}
	defer context.AfterFunc(s.Leaving, func() { d.guard(d.leave) })()
	defer context.AfterFunc(ctx, func() {
		if s.Leaving.Err() != nil {
			d.Close(upgradeReason)
		} else {
			d.Close("The bouncer is stopping")
		}
	})()
	d.guard(func() { d.read(conn) })
	close(d.stream.gone)
	if d.user != "" {
		s.Accounts.LogOut(d, d.user)
		s.lists.of(d.user).watch(d.unsolicited(), false)
	}
	if d.network != nil {
		// A device that is only half detached would go on being used by its network.
		d.network.Guard(func() { d.network.Do(func(n network.Locked) { detach(n, d) }) })
	}
	d.out.writer.Close()
	log = d.out.log()
	if err := d.out.writer.Wait(); errors.Is(err, transport.ErrBacklog) {
		log.Warn("dropped a device", "err", err)
	} else if panics.Is(err) {
		panics.Log(log, "dropped a device after an internal error", err)
	} else if d.registration == nil {
		log.Info("device left")
	}
}

func hostOf(remote net.Addr) string {
	if tcp, ok := remote.(*net.TCPAddr); ok {
		return tcp.IP.String()
	}
	return "local"
}
