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
// describes. Each of its exported parts has one job, and works whether or not it is started.
type Bouncer struct {
	// Bot runs a command that a user has given to the service bot. Set it before [Bouncer.Start].
	Bot func(ctx context.Context, caller accounts.Caller, args []string, out io.Writer) error
	// Public says where others reach the bouncer. Set it before [Bouncer.Start].
	Public Addresses

	Acceptor   *Acceptor
	Accounts   *accounts.Registry
	Users      Users
	Networks   Networks
	Histories  *Histories
	Rules      Rules
	Limits     *Limits
	Broadcasts *Broadcasts
	Uploads    *upload.Host
	Push       *push.Service

	store      *storage.Store
	log        *slog.Logger
	env        network.Env
	devices    device.Server
	supervisor *supervisor
	disk       diskWatch

	running sync.WaitGroup
	ctx     context.Context // done once Close begins
	stop    context.CancelFunc
	leave   context.CancelFunc // ends [Bouncer.Leaving]
	// started is closed when the stored networks are running.
	started chan struct{}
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
	b.disk.init(dir, log)
	store, err := storage.Open(dir, b.disk.report)
	if err != nil {
		return nil, err
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.store, b.Accounts, b.Uploads = store, accounts.NewRegistry(store, b.env.Budget.Scarce), upload.NewHost(store)
	b.Push = push.New(b.ctx, store, b.Accounts, log, &b.running)

	s := &supervisor{
		ctx: b.ctx, started: b.started, env: &b.env, store: store, log: log,
		accounts: b.Accounts, devices: &b.devices, push: b.Push, disk: &b.disk,
	}
	s.limits = &Limits{running: &s.running, store: store, accounts: b.Accounts, uploads: b.Uploads, log: log, sizes: storage.NewHistorySizes(store)}
	b.supervisor, b.Limits, b.Rules = s, s.limits, Rules{s, store}
	b.Users = Users{s, store, b.Accounts, b.Uploads, b.Push, log}
	b.Networks = Networks{s, store, b.Accounts, b.Limits}
	b.Histories = &Histories{supervisor: s, store: store, limits: b.Limits}
	b.Broadcasts = &Broadcasts{running: &s.running, store: store, accounts: b.Accounts, log: log, table: storage.NewUserTable[Broadcast](store, broadcastsTable)}

	b.devices = device.Server{
		Host: b, Networks: b.Networks, Rules: b.Rules, Accounts: b.Accounts, Store: store, Push: b.Push,
		Log: log, Version: version, Running: &b.running,
	}
	b.devices.Leaving, b.leave = context.WithCancel(context.Background())
	b.env = network.Env{
		Store: store, Log: log, Dir: dir, Running: &b.running,
		WatchedCaps: device.WatchedCaps(), Changed: b.devices.NetworkChanged, Failed: s.replaceFailed,
	}
	b.env.Budget.FitProcess()
	b.Acceptor = newAcceptor(b)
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
	b.supervisor.running.of("")
	b.store.Flush()
}

// Start connects to every network, or resumes the connection that it has been handed, and begins to accept
// connections. They stay connected until [Bouncer.Close].
// A network that cannot start is logged, and the others start without it.
func (b *Bouncer) Start(handovers ...network.Handover) error {
	b.supervisor.users.all.Lock()
	defer b.supervisor.users.all.Unlock()
	if site := b.Uploads.Site; site != nil {
		b.devices.Filehost = site.JoinPath(upload.Path).String()
	}
	stored, err := b.store.Networks("")
	if err != nil {
		return err
	}
	b.Push.Start(b.Public.Site)
	b.supervisor.startNetworks(stored, b.supervisor.loadResumed(stored, handovers))
	b.reportUnsaved()
	close(b.started)
	b.running.Go(b.maintain)
	b.running.Go(b.WatchDamage)
	b.running.Go(func() { b.Limits.watchHistory(b.ctx) })
	return nil
}

// Close quits every network, ends every connection and closes the data folder.
func (b *Bouncer) Close() error {
	b.supervisor.users.all.Lock()
	b.stop()
	b.supervisor.users.all.Unlock()
	b.running.Wait()
	saveSightings(b.Accounts, b.log)
	return b.store.Close()
}

// Serving reports whether the networks are running.
func (b *Bouncer) Serving() bool { return b.supervisor.serving() }

// Backup writes a copy of all data.
func (b *Bouncer) Backup(w io.Writer) error { return b.store.Backup(w) }

// Check reads all data, and reports what is damaged.
func (b *Bouncer) Check() (storage.Report, error) { return b.store.Check() }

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
