// Package network is one user's connection to one IRC network: its engine, its
// history, and all that the user's devices share.
//
// # Locking
//
// A network has one lock, which is its engine.Client's. A function that takes or
// is a method of [Locked] runs with the lock held and must not wait. A method of
// [Network] runs without it. Slow work goes on a work.Queue, and comes back
// through [Network.Do].
//
// # Messages
//
// Every record that a network stores enters history, and is published to each [Receiver], through commit, in commit.go.
package network

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/identd"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/internal/network/presence"
	"example.com/sluice/internal/network/work"
	"example.com/sluice/internal/panics"
	"example.com/sluice/replay"
	"example.com/sluice/storage"
)

// Env is what all the networks of a bouncer share.
type Env struct {
	Store *storage.Store
	Log   *slog.Logger
	// Dir is the data folder.
	Dir string
	// Running counts the goroutines that must end before Store is closed.
	Running *sync.WaitGroup
	Pacer   dial.Pacer
	Budget  dial.Budget
	// Source gives each user an address to connect from, and Ident answers for their connections. Either may be nil.
	Source *dial.SourcePrefix
	Ident  *identd.Server
	// Dial, if set, replaces the dialer that a network's settings describe.
	Dial dial.Func
	// WatchedCaps lists the capabilities that [Features.Lacks] is asked about, up to 64.
	WatchedCaps []string
	// Changed is called when a network's settings or [Locked.ConnectionState] may have changed.
	Changed func(Locked)
	// Failed is called, with no lock held, when a panic has stopped a network. Its state cannot be trusted.
	Failed func(*Network, error)
}

// A Network is the handle on a network that is safe to use without its lock.
type Network struct {
	ID         storage.NetworkID
	User, Name string
	Log        *slog.Logger
	History    *storage.Log
	Tables     storage.Tables
	// LoadedAt is the head that History had before this value added anything to it.
	LoadedAt storage.Seq

	env    *Env
	client *engine.Client
	// ctx is done when the network is to stop. It is nil until Start.
	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}
	// failure is the panic, if any, that has stopped the network.
	failure atomic.Pointer[error]
	// conn is the latest connection, if there has been one.
	conn atomic.Pointer[upstreamConn]
	// nextLine is what [Locked.BeforeNextLine] was last given.
	nextLine atomic.Pointer[func()]
	// reads does what has to read history, and saves stores changed settings.
	reads, saves work.Queue
	guarded      guarded
}

// guarded is the state that the lock guards. It is reached only through a [Locked].
// Each part has its own methods, and those that need the rest of the network take the Locked.
type guarded struct {
	Network     *Network
	Settings    storage.Network
	Features    Features
	Preferences Preferences
	Positions   Positions
	Markers     Markers
	Receivers   Receivers
	Requests    Requests
	Channels    Channels
	Notices     Notices
	Queue       Queue
	Quota       Quota
	Login       Login

	said       confirmations
	recorder   recorder
	replays    replays
	timeline   timeline
	redactions redactions
	health     health
	timers     timers
	presence   presence.Tracker
	backfill   *backfill.Filler
	ctcpLimit  *rate.Limiter
	// halted is why the network does not try to connect, if it does not.
	halted error
	// resumed is set from [Network.Resume] until [Network.Start].
	resumed *snapshot
	// capture and endCapture are set while the traffic is being recorded.
	capture    *replay.Capture
	endCapture func()
}

// Locked is a network whose lock is held. It is valid only until the function
// that was given it returns: never store one, or capture one in a job or a timer.
type Locked struct {
	*guarded
	Core *engine.Core
}

// Exists is false for the zero Locked, which a device with no network has.
func (n Locked) Exists() bool { return n.guarded != nil }

// Do runs f with the lock held. The caller must not hold it already.
func (nw *Network) Do(f func(Locked)) {
	nw.client.Do(func(core *engine.Core) { f(Locked{&nw.guarded, core}) })
}

// Load reads a network from the store. It neither connects nor sets timers until [Network.Start].
// One whose settings are invalid is halted, as by [Network.Halt].
func Load(env *Env, settings storage.Network) (*Network, error) {
	id := settings.ID
	tables := env.Store.Tables(id)
	nw := &Network{
		ID: id, User: settings.User, Name: settings.Name, Log: env.Log.With("user", settings.User, "network", settings.Name),
		Tables: tables, env: env, stopped: make(chan struct{}),
	}
	nw.reads.Group, nw.saves.Group = jobGroup{nw}, jobGroup{nw}
	channels, err := tables.Channels()
	if err != nil {
		return nil, err
	}
	channels = nw.validChannels(channels)
	endpoint, cfg, invalid := engineSettings(settings, channels)
	if invalid == nil {
		nw.setDialer(&endpoint, settings)
	} else {
		endpoint, cfg = offlineSettings(nw.User, channels, invalid)
	}
	var profilesErr, policiesErr, logErr error
	cfg.Profiles, profilesErr = tables.Profiles()
	cfg.Policies, policiesErr = tables.Policies()
	nw.History, logErr = env.Store.Log(id)
	if err := cmp.Or(profilesErr, policiesErr, logErr, nw.guarded.load(nw, settings)); err != nil {
		return nil, err
	}
	nw.LoadedAt, _ = nw.History.Head()
	if nw.client, err = engine.NewClient(endpoint, cfg); err != nil {
		return nil, err
	}
	nw.client.Handle(func(core *engine.Core, e engine.Event) { Locked{&nw.guarded, core}.handle(e) })
	nw.client.Pace(nw.pace)
	if invalid != nil {
		nw.Halt(invalid)
	}
	return nw, nil
}

func (g *guarded) load(nw *Network, settings storage.Network) error {
	tables := nw.Tables
	g.Network, g.Settings, g.Features.watched = nw, settings, nw.env.WatchedCaps
	g.Preferences.network, g.Positions.network, g.Markers.network = nw, nw, nw
	var errs [3]error
	g.Preferences.byName, errs[0] = tables.Preferences()
	errs[1] = g.Positions.load(tables)
	g.Markers.byKey, errs[2] = tables.ReadMarkers()
	rows, rulesErr := RuleTable(nw.env.Store).All(nw.User)
	g.Preferences.SetRules(rows)
	gaps, gapsErr := tables.Gaps()
	posted, noticesErr := tables.Notices()
	faults, faultsErr := tables.Faults()
	waiting, outboxErr := tables.Outbox()
	edits, editsErr := tables.ProfileEdits()
	g.backfill = backfill.New(backfill.Config{Store: tables, History: nw.History, Upstream: backfillUpstream{nw}, Log: nw.Log}, gaps, jobGroup{nw})
	g.Notices.list = notices.New(tables, nw.ID, posted, faults)
	g.Quota.full = g.Notices.list.HasFault(notices.HistoryFull)
	g.Queue.outbox, g.Queue.edits = outbox.New(tables, waiting), outbox.NewEdits(tables, edits)
	return cmp.Or(cmp.Or(errs[:]...), rulesErr, gapsErr, noticesErr, faultsErr, outboxErr, editsErr)
}

// Start connects, and keeps the network connected until ctx is done or [Network.Stop].
// diskFault is why the store cannot write, or nil.
func (nw *Network) Start(ctx context.Context, diskFault error) {
	nw.ctx, nw.cancel = context.WithCancel(ctx)
	nw.Guard(func() { nw.prepare(diskFault) })
	nw.env.Running.Go(nw.run)
}

func (nw *Network) prepare(diskFault error) {
	var settings storage.Network
	nw.Do(func(n Locked) {
		settings, n.timers.running = n.Settings, true
		n.recorder.maskOnConnect(settings)
		if n.resumed != nil {
			n.resumed.restore(n)
			n.resumed = nil
		} else {
			n.backfill.OpenGaps(backfillOwner(n.withCore())) // we may have been killed while connected
			n.Queue.outbox.Resume(outboxOwner(n.withCore()), outbox.Snapshot{})
		}
		if settings.Disabled {
			n.Notices.list.ClearNetworkFaults(bot{n})
		} else if n.halted != nil {
			n.reportHalt()
		}
		n.Notices.ReportDisk(n, diskFault)
		nw.env.Changed(n)
	})
	if err := nw.setCapture(settings); err != nil {
		nw.Log.Error("cannot capture", "err", err)
	}
	if settings.Disabled {
		nw.client.Disconnect()
	}
}

func (nw *Network) run() {
	if err := nw.client.Run(nw.ctx); panics.Is(err) {
		nw.fail(err)
	}
	nw.Guard(func() {
		nw.Do(func(n Locked) {
			n.timers.stop()
			n.reportDropped() // the counts are only in memory
			n.Quota.closeGaps(n)
		})
		nw.stopCapture()
	})
	close(nw.stopped)
	if failure := nw.failure.Load(); failure != nil {
		nw.env.Failed(nw, *failure)
	}
}

// Stop gives the receivers a reason, quits, and waits until the connection has ended.
func (nw *Network) Stop(reason string) {
	nw.Guard(func() {
		nw.Do(func(n Locked) {
			n.Receivers.closed = true
			n.Notify(Stopped{reason})
		})
	})
	nw.cancel()
	<-nw.stopped
}

// Reconnect makes a new connection at once. It fails if the settings are invalid.
func (nw *Network) Reconnect() error {
	if nw.Halted() == nil {
		nw.client.Reconnect()
		return nil
	}
	var settings storage.Network
	nw.Do(func(n Locked) { settings = n.Settings })
	return nw.Apply(settings, settings, nil)
}
