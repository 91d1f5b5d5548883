// Package bouncer starts, stops and supervises its users' networks, applies
// changes to their settings, and accepts the connections of their devices.
//
// Its locks are never taken while a network's lock is held.
package bouncer

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/identd"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/push"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

// A Bouncer is an open data folder and, once started, the connections that it
// describes. Its administrative methods work whether or not it is started.
type Bouncer struct {
	*accounts.Registry
	// Bot runs a command that a user has given to the service bot. Set it before [Bouncer.Start].
	Bot func(ctx context.Context, caller accounts.Caller, args []string, out io.Writer) error
	// Public says where others reach the bouncer. Set it before [Bouncer.Start].
	Public     Addresses
	Acceptor   *Acceptor
	Uploads    *upload.Host
	Rules      Rules
	Push       *push.Service
	Limits     Limits
	Broadcasts *Broadcasts

	store    *storage.Store
	log      *slog.Logger
	env      network.Env
	devices  device.Server
	networks runningNetworks
	disk     diskWatch

	running sync.WaitGroup
	ctx     context.Context // done once Close begins
	stop    context.CancelFunc
	leave   context.CancelFunc // ends [Bouncer.Leaving]
	// started is closed when the stored networks are running.
	started chan struct{}
	users   userLocks
	// admin lets one job at a time work on stored history, such as an import.
	admin sync.Mutex
	// measuring is held while networks are told the size of their history.
	measuring sync.Mutex
}

// Addresses are those that a bouncer advertises.
type Addresses struct {
	// Site is the origin of the pages and uploads, and WebClient that of the browser client. Each is nil if there is none.
	Site, WebClient *url.URL
	// Clients lists where IRC clients can connect now. It is nil unless the bouncer serves.
	Clients func() []*url.URL
}

// Open opens the data folder dir, making it if need be.
func Open(dir, version string, log *slog.Logger) (*Bouncer, error) {
	b := &Bouncer{log: log, started: make(chan struct{})}
	b.Rules = Rules{b}
	b.disk.init(dir, log)
	var err error
	if b.store, err = storage.Open(dir, b.disk.report); err != nil {
		return nil, err
	}
	b.Registry = accounts.NewRegistry(b.store, b.env.Budget.Scarce)
	b.Uploads = upload.NewHost(b.store)
	b.Limits = Limits{b, storage.NewHistorySizes(b.store)}
	b.Broadcasts = &Broadcasts{b: b, table: storage.NewUserTable[Broadcast](b.store, broadcastsTable)}
	b.devices = device.Server{Host: b, Rules: b.Rules, Accounts: b.Registry, Store: b.store, Log: log, Version: version, Running: &b.running}
	b.env = network.Env{
		Store: b.store, Log: log, Dir: dir, Running: &b.running,
		WatchedCaps: device.WatchedCaps(), Changed: b.devices.NetworkChanged, Failed: b.replaceFailed,
	}
	b.env.Budget.FitProcess()
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.devices.Leaving, b.leave = context.WithCancel(context.Background())
	b.Acceptor = newAcceptor(b)
	b.Push = push.New(b.ctx, b.store, b.Registry, log, &b.running)
	b.devices.Push = b.Push
	return b, nil
}

// PaceDials sets the time between dials to one host, or zero for none.
func (b *Bouncer) PaceDials(interval time.Duration) { b.env.Pacer.SetInterval(interval) }

// DialFrom gives each user a source address. Call it before [Bouncer.Start].
func (b *Bouncer) DialFrom(prefix string) error {
	key, err := b.store.Secret("source", func() ([]byte, error) { return []byte(rand.Text()), nil })
	if err == nil {
		b.env.Source, err = dial.NewSourcePrefix(prefix, key)
	}
	return err
}

// ServeIdent answers ident queries on listener. Call it before [Bouncer.Start].
func (b *Bouncer) ServeIdent(listener net.Listener) {
	b.env.Ident = &identd.Server{}
	var askers accounts.Unauthenticated
	b.Acceptor.Accept(listener, func(ctx context.Context, conn net.Conn) {
		defer conn.Close()
		if leave, ok := askers.Enter(accounts.AddressOf(conn.RemoteAddr())); ok {
			defer leave()
			b.env.Ident.Answer(ctx, conn)
		}
	})
}

// Health returns why the bouncer cannot do its job, or nil. A network that is down does not count.
func (b *Bouncer) Health() error {
	switch {
	case !b.Serving():
		return errors.New("not serving")
	case b.disk.fault() != nil:
		return errors.New("cannot write to the disk")
	default:
		return nil
	}
}

// AwaitSharedLocks returns once it has had the locks that all networks need. In a deadlock it never does.
func (b *Bouncer) AwaitSharedLocks() {
	b.networks.of("")
	b.store.Flush()
}

// Start connects to every network, or resumes the connection that it has been handed, and begins to accept
// connections. They stay connected until [Bouncer.Close].
// A network that cannot start is logged, and the others start without it.
func (b *Bouncer) Start(handovers ...network.Handover) error {
	b.users.all.Lock()
	defer b.users.all.Unlock()
	if site := b.Uploads.Site; site != nil {
		b.devices.Filehost = site.JoinPath(upload.Path).String()
	}
	stored, err := b.store.Networks("")
	if err != nil {
		return err
	}
	b.Push.Start(b.Public.Site)
	b.startNetworks(stored, b.loadResumed(stored, handovers))
	b.reportUnsaved()
	close(b.started)
	b.running.Go(b.maintain)
	b.running.Go(b.WatchDamage)
	b.running.Go(b.Limits.watchHistory)
	return nil
}

// Close quits every network, ends every connection and closes the data folder.
func (b *Bouncer) Close() error {
	b.users.all.Lock()
	b.stop()
	b.users.all.Unlock()
	b.running.Wait()
	b.saveSightings()
	return b.store.Close()
}

// Serving reports whether the networks are running.
func (b *Bouncer) Serving() bool {
	select {
	case <-b.started:
		return b.ctx.Err() == nil
	default:
		return false
	}
}

// ServeDevice speaks IRC to a client until the connection ends or ctx is done.
func (b *Bouncer) ServeDevice(ctx context.Context, conn net.Conn, peer device.Peer) {
	b.devices.Serve(ctx, conn, peer)
}

// DeviceAttached tells a user what has been broadcast while they had no device.
func (b *Bouncer) DeviceAttached(user string) error { return b.Broadcasts.deliverTo(user) }

// RunBot calls [Bouncer.Bot] for a device.
func (b *Bouncer) RunBot(caller accounts.Caller, args []string, out io.Writer) error {
	return b.Bot(b.ctx, caller, args, out)
}
