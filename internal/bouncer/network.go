package bouncer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
)

// A network is one user's connection to one IRC network, with the devices
// attached to it. Its first group of fields is fixed; client owns the rest.
type network struct {
	bouncer    *Bouncer
	id         storage.NetworkID
	user, name string
	log        *slog.Logger
	client     *engine.Client
	ctx        context.Context // done when the network is to stop
	stop       context.CancelFunc
	stopped    chan struct{}
	account    *account
	history    *storage.Log

	core     *engine.Core
	settings storage.Network
	saver    worker // of settings
	// authenticating is the device's login to the network that awaits the upstream, if any.
	authenticating *upstreamLogin
	// timers is nil once the network has stopped.
	timers map[*time.Timer]bool
	// endCapture is set while the traffic is being recorded.
	endCapture func()
	closed     bool
	devices    []*device
	// pending holds the devices' commands that wait for the upstream. Several
	// share one request when they ask the same thing.
	pending map[engine.RequestID][]*pending
	// lookups holds the devices' commands that wait for the drip.
	lookups   map[metadata.Asker]*profileQuery
	lastAsker metadata.Asker

	recording
	backfill
	health
	noticeboard
	outbox
	awayState
	preferences map[string]storage.Preferences // by name folded as ASCII
	// reattaching holds the detached channels whose latest messages are being read.
	reattaching map[*storage.Buffer]bool
	// unseenParts holds, by position name, the channels that were left or detached while a device was absent.
	unseenParts map[string][]string
	ctcpLimit   *rate.Limiter
	positions   map[string]storage.Position
	markers     map[string]storage.Millis // by markerKey

	// offered and tokens are what devices have been told the network supports.
	// They outlive a connection, so that a reconnect changes nothing for devices.
	offered capSet
	tokens  []string

	// backlogged is set once devices have been told that a paste is queueing.
	backlogged bool
}

func (b *Bouncer) newNetwork(settings storage.Network) (*network, error) {
	channels, err := b.store.Channels(settings.ID)
	if err != nil {
		return nil, err
	}
	endpoint, cfg, err := b.engineSettings(settings, channels)
	if err != nil {
		return nil, err
	}
	if cfg.Profiles, err = b.store.Profiles(settings.ID); err != nil {
		return nil, err
	}
	if cfg.Policies, err = b.store.Policies(settings.ID); err != nil {
		return nil, err
	}
	n := &network{
		bouncer: b, id: settings.ID, user: settings.User, name: settings.Name,
		log:       b.log.With("user", settings.User, "network", settings.Name),
		pending:   map[engine.RequestID][]*pending{},
		lookups:   map[metadata.Asker]*profileQuery{},
		timers:    map[*time.Timer]bool{},
		ctcpLimit: rate.NewLimiter(rate.Every(ctcpEvery), ctcpBurst),
		settings:  settings, account: b.accountOf(settings.User), stopped: make(chan struct{}),
		offered: allCaps, unseenParts: map[string][]string{},
	}
	n.tokens = n.ownTokens()
	if err := n.load(); err != nil {
		return nil, err
	}
	if n.client, err = engine.NewClient(endpoint, cfg); err != nil {
		return nil, err
	}
	n.client.Do(func(core *engine.Core) { n.core = core })
	n.client.Handle(n.handle)
	return n, nil
}

// load reads what the store holds of the network.
func (n *network) load() error {
	store := n.bouncer.store
	var errs [10]error
	n.history, errs[0] = store.Log(n.id)
	n.positions, errs[1] = store.Positions(n.id)
	n.markers, errs[2] = store.ReadMarkers(n.id)
	n.gaps, errs[3] = store.Gaps(n.id)
	n.notices, errs[4] = store.Notices(n.id)
	n.conditions, errs[5] = store.Faults(n.id)
	n.waiting, errs[6] = store.Outbox(n.id)
	n.edits, errs[7] = store.ProfileEdits(n.id)
	n.preferences, errs[8] = store.Preferences(n.id)
	n.ages, errs[9] = agesOf(n.settings)
	return cmp.Or(errs[:]...)
}

func (n *network) close(reason string) {
	n.do(func() {
		n.closed = true
		for _, d := range n.devices {
			d.close(reason)
		}
	})
	n.stop()
}

func (n *network) handle(_ *engine.Core, event engine.Event) {
	store := n.bouncer.store
	switch e := event.(type) {
	case engine.Message:
		n.relay(&e)
	case engine.Done:
		n.finish(e)
		n.finishOutgoing(e)
		n.finishAway(e)
	case engine.Deferred:
		n.deferred(e)
	case engine.Ready:
		n.connected()
	case engine.Disconnected:
		n.disconnected(e)
	case engine.Features:
		n.updateFeatures()
	case engine.Synced:
		n.synced(e)
	case engine.JoinFailed:
		n.joinFailed(e)
	case engine.ProfileChanged:
		n.profileChanged(e)
	case engine.LookedUp:
		n.lookedUp(e.Answer)
	case engine.ProfileSaved:
		store.QueueProfile(n.id, e.Saved, n.core.Now())
	case engine.Wanted:
		n.wanted(e)
	case engine.NickChosen:
		n.saveSetting(func(settings *storage.Network) { settings.Nick = e.Nick })
	case engine.UserModesChosen:
		n.saveSetting(func(settings *storage.Network) { settings.UserModes = e.Modes })
	case engine.Authenticated:
		n.finishAuthentication(e.Err)
	case engine.PolicyChanged:
		store.QueuePolicies(n.id, n.core.Policies())
	case engine.Presence:
		n.presenceChanged(e)
	case engine.LoginFailed:
		n.loginFailed(e.Err)
	case engine.LoggedIn:
		n.loggedIn()
	case engine.Skipped:
		n.log.Warn("skipped a line from the server", "err", e.Err)
	}
}

func (n *network) wanted(e engine.Wanted) {
	if e.Removed {
		n.bouncer.store.QueueChannelRemoval(n.id, e.Name)
		n.clearCondition(joinCondition, e.Name, "")
		n.prefer(e.Name, storage.Detached, false)
		n.closeGap(e.Name)
		n.notePart(e.Name)
	} else {
		n.bouncer.store.QueueChannel(n.id, e.Channel)
	}
}

// saveSetting stores what the user has changed from a device, without making the network wait for the disk.
func (n *network) saveSetting(change func(*storage.Network)) {
	change(&n.settings)
	n.publishState()
	n.assign(&n.saver, func() {
		err := n.bouncer.store.UpdateNetwork(n.id, func(settings *storage.Network) error {
			change(settings)
			return checkLogin(*settings)
		})
		if err != nil {
			n.log.Warn("cannot save a setting", "err", err)
		}
	})
}

func (n *network) connected() {
	n.log.Info("connected", "nick", n.core.Nick())
	n.updateFeatures()
	n.renameDevices()
	n.noteConnected()
	n.startBackfill()
	n.sendOutbox()
	n.upstreamAway = ""
	n.updateAway()
}

func (n *network) disconnected(e engine.Disconnected) {
	n.finishAuthentication(engine.ErrUnconfirmed)
	n.stopBackfill()
	if errors.Is(e.Err, context.Canceled) {
		return // we are stopping
	}
	if upgrade, ok := errors.AsType[*engine.UpgradeError](e.Err); ok {
		n.log.Info("upgrading to TLS", "port", upgrade.Port)
		return
	}
	if _, ok := errors.AsType[*engine.FailoverError](e.Err); ok {
		n.log.Warn("trying the next server or address", "err", e.Err)
		return
	}
	if errors.Is(e.Err, engine.ErrRequested) {
		n.log.Info("disconnected on request")
	} else {
		n.log.Warn("disconnected", "err", e.Err, "retry", e.Retry.Round(100*time.Millisecond))
	}
	n.noteDisconnected(e.Err)
}

func (n *network) detach(d *device) {
	n.devices = slices.DeleteFunc(n.devices, func(other *device) bool { return other == d })
	n.withdrawLookups(d)
	d.stopFencing()
	n.core.Unmonitor(d.monitored...)
	n.deviceLeft(d)
	// What the user said still goes out. Questions that nobody awaits need not.
	var unwanted []engine.RequestID
	for id, waiting := range n.pending {
		if len(waiting) == 1 && waiting[0].reply.device == d && waiting[0].background {
			unwanted = append(unwanted, id)
		}
	}
	n.core.Cancel(unwanted...)
}
