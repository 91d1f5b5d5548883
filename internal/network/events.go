package network

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
)

// handle takes each event of the engine.
func (n Locked) handle(event engine.Event) {
	nw := n.Network
	switch e := event.(type) {
	case engine.Message:
		n.relay(&e)
	case engine.Done:
		n.finish(e)
	case engine.Deferred:
		n.Requests.deferred(e)
	case engine.Ready:
		n.connected()
	case engine.Disconnected:
		n.disconnected(e)
	case engine.Features:
		n.Features.update(n)
	case engine.Synced:
		n.synced(e)
	case engine.JoinFailed:
		n.health.joinFailed(n, e)
	case engine.ProfileChanged, engine.LookedUp, engine.Presence:
		n.Notify(Upstream{event})
	case engine.ProfileSaved:
		nw.Tables.QueueProfile(e.Saved, n.Core.Now())
	case engine.Wanted:
		n.Channels.wanted(n, e)
	case engine.NickChosen:
		n.saveSetting(func(settings *storage.Network) { settings.Nick = e.Nick })
	case engine.UserModesChosen:
		n.saveSetting(func(settings *storage.Network) { settings.UserModes = e.Modes })
	case engine.Authenticated:
		n.Login.finish(n, e.Err)
	case engine.PolicyChanged:
		nw.Tables.QueuePolicies(n.Core.Policies())
	case engine.LoginFailed:
		n.health.loginFailed(n, e.Err)
	case engine.LoggedIn:
		n.health.loggedIn(n)
	case engine.Skipped:
		n.Notices.reportSkipped(n, e.Err)
	}
}

// finish passes the end of a request to whichever part made it.
func (n Locked) finish(e engine.Done) {
	if n.Queue.outbox.Finish(outboxOwner(n.withCore()), e) {
		e.Err = nil // the message waits in the outbox, so it has not failed
	}
	n.Requests.finish(n, e)
	if key, refusal := n.Queue.edits.Finish(e); refusal != nil {
		bot{n}.Tell("", fmt.Sprintf("%s refused your %s: %s", n.Network.Name, key, refusal.Text))
	}
	n.presence.Finish(presenceOwner(n.withCore()), e, n.Core.State().Self().Away())
}

func (n Locked) connected() {
	n.Network.Log.Info("connected", "nick", n.Core.Nick())
	n.Features.update(n)
	n.Notify(Connected{})
	n.health.connected(n)
	n.Notices.clear(n, unreadable, "", "")
	n.useConnection()
	n.presence.Connected(presenceOwner(n.withCore()))
}

// useConnection starts what waits for a connection, whether that is new or resumed.
func (n Locked) useConnection() {
	mapping := n.Core.State().ISupport().CaseMapping()
	n.Preferences.setCaseMapping(mapping)
	n.Network.History.SetCaseMapping(mapping)
	n.backfill.Connected(n.Network.ctx, backfillOwner(n.withCore()))
	n.Queue.outbox.SendAll(outboxOwner(n.withCore()))
	n.Queue.edits.SendAll(n.Core)
}

func (n Locked) disconnected(e engine.Disconnected) {
	n.Login.finish(n, engine.ErrUnconfirmed)
	n.Quota.closeGaps(n)
	n.backfill.Disconnected(backfillOwner(n.withCore()))
	n.replays.forgetJoins()
	n.timeline.disconnected()
	if errors.Is(e.Err, context.Canceled) {
		return // we are stopping
	}
	if upgrade, ok := errors.AsType[*engine.UpgradeError](e.Err); ok {
		n.Network.Log.Info("upgrading to TLS", "port", upgrade.Port)
		return
	}
	if _, ok := errors.AsType[*engine.FailoverError](e.Err); ok {
		n.Network.Log.Warn("trying the next server or address", "err", e.Err)
		return
	}
	if errors.Is(e.Err, engine.ErrRequested) {
		n.Network.Log.Info("disconnected on request")
	} else {
		n.Network.Log.Warn("disconnected", "err", e.Err, "retry", e.Retry.Round(100*time.Millisecond))
	}
	n.health.disconnected(n, e.Err)
}

func (n Locked) synced(e engine.Synced) {
	n.Notices.clear(n, notices.Join, e.Wanted, "Joined "+e.Channel)
	if channel := n.Core.State().Channel(e.Channel); channel != nil {
		n.Notify(Upstream{e})
		n.Channels.quiet.start(n, channel.Name())
		n.backfill.Joined(backfillOwner(n.withCore()), channel.Name(), n.replays.joinedAt(n.Core.State().Fold(e.Channel)))
	}
}
