package bouncer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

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
	history    *storage.Log

	core *engine.Core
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
	positions map[string]storage.Position
	markers   map[string]storage.Millis // by markerKey

	// offered and tokens are what devices have been told the network supports.
	// They outlive a connection, so that a reconnect changes nothing for devices.
	offered capSet
	tokens  []string

	// fault is why we are not connected, and refusals why we are not in some
	// channels, by folded name. Each is told to a device once.
	fault    string
	refusals map[string]string
	// backlogged is set once devices have been told that a paste is queueing.
	backlogged bool
}

func (b *Bouncer) newNetwork(settings storage.Network) (*network, error) {
	stored, err := b.store.Channels(settings.ID)
	if err != nil {
		return nil, err
	}
	channels := make([]engine.Channel, len(stored))
	for i, c := range stored {
		channels[i] = engine.Channel(c)
	}
	endpoint, cfg, err := b.engineSettings(settings, channels)
	if err != nil {
		return nil, err
	}
	if cfg.Profiles, err = b.store.Profiles(settings.ID); err != nil {
		return nil, err
	}
	policy, err := b.store.Policy(settings.ID)
	if err != nil {
		return nil, err
	}
	cfg.STS = engine.Policy(policy)
	n := &network{
		bouncer: b, id: settings.ID, user: settings.User, name: settings.Name,
		log:      b.log.With("user", settings.User, "network", settings.Name),
		pending:  map[engine.RequestID][]*pending{},
		lookups:  map[metadata.Asker]*profileQuery{},
		refusals: map[string]string{},
		offered:  allCaps,
		tokens:   ownTokens,
	}
	if err := n.loadHistory(settings); err != nil {
		return nil, err
	}
	if n.client, err = engine.NewClient(endpoint, cfg); err != nil {
		return nil, err
	}
	n.client.Do(func(core *engine.Core) { n.core = core })
	n.client.Handle(n.handle)
	return n, nil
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
	case engine.Deferred:
		n.deferred(e)
	case engine.Ready:
		n.connected()
	case engine.Disconnected:
		n.disconnected(e)
	case engine.Features:
		n.updateFeatures()
	case engine.Synced:
		n.synced(e.Channel)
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
		n.saveNick(e.Nick)
	case engine.PolicyChanged:
		store.QueuePolicy(n.id, storage.Policy(e.Policy))
	case engine.Presence:
		n.announce(e.Nick + map[bool]string{true: " is online", false: " is offline"}[e.Online])
	case engine.Skipped:
		n.log.Warn("skipped a line from the server", "err", e.Err)
	}
}

func (n *network) wanted(e engine.Wanted) {
	if e.Removed {
		n.bouncer.store.QueueChannelRemoval(n.id, e.Name)
		delete(n.refusals, n.core.State().Fold(e.Name))
		n.closeGap(e.Name)
	} else {
		n.bouncer.store.QueueChannel(n.id, storage.Channel(e.Channel))
	}
}

// saveNick stores the nick that the user chose, without making the network wait for the disk.
func (n *network) saveNick(nick string) {
	n.bouncer.running.Go(func() {
		err := n.bouncer.store.UpdateNetwork(n.id, func(settings *storage.Network) error {
			settings.Nick = nick
			return checkLogin(*settings)
		})
		if err != nil {
			n.log.Warn("cannot save the new nick", "err", err)
		}
	})
}

func (n *network) connected() {
	n.log.Info("connected", "nick", n.core.Nick())
	n.fault = ""
	n.updateFeatures()
	n.renameDevices()
	n.announce("Connected to " + n.name)
	n.startBackfill()
}

func (n *network) disconnected(e engine.Disconnected) {
	n.stopBackfill()
	if errors.Is(e.Err, context.Canceled) {
		return // we are stopping
	}
	if upgrade, ok := errors.AsType[*engine.UpgradeError](e.Err); ok {
		n.log.Info("upgrading to TLS", "port", upgrade.Port)
		return
	}
	n.log.Warn("disconnected", "err", e.Err, "retry", e.Retry.Round(100*time.Millisecond))
	if fault := describeFault(e.Err); fault != n.fault {
		n.fault = fault
		n.announce(n.faultNotice())
	}
}

func (n *network) faultNotice() string {
	if n.fault == "" {
		return "Connecting to " + n.name
	}
	return fmt.Sprintf("Not connected to %s: %s. Retrying.", n.name, n.fault)
}

func (n *network) joinFailed(e engine.JoinFailed) {
	key, notice := n.core.State().Fold(e.Channel), fmt.Sprintf("Cannot join %s: %s", e.Channel, e.Reason)
	if n.refusals[key] != notice {
		n.refusals[key] = notice
		n.log.Warn("cannot join", "channel", e.Channel, "reason", e.Reason)
		n.announce(notice)
	}
}

// announce tells every device something about the network.
func (n *network) announce(text string) {
	for _, d := range n.devices {
		d.send(d.notice(text))
	}
}

func (n *network) detach(d *device) {
	n.devices = slices.DeleteFunc(n.devices, func(other *device) bool { return other == d })
	n.withdrawLookups(d)
	d.stopFencing()
	// What the user said still goes out. Questions that nobody awaits need not.
	var unwanted []engine.RequestID
	for id, waiting := range n.pending {
		if len(waiting) == 1 && waiting[0].reply.device == d && waiting[0].background {
			unwanted = append(unwanted, id)
		}
	}
	n.core.Cancel(unwanted...)
}
