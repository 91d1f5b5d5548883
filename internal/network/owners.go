package network

import (
	"context"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/backfill"
	"example.com/sluice/internal/network/outbox"
	"example.com/sluice/internal/network/presence"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// lockedCore is a [Locked] in the form that the Owner interfaces of the subpackages need: with the Core's methods promoted.
type lockedCore struct {
	*engine.Core
	n Locked
}

func (n Locked) withCore() lockedCore { return lockedCore{n.Core, n} }

// outboxOwner implements [outbox.Owner].
type outboxOwner lockedCore

func (o outboxOwner) HoldsSecret(m *ircmsg.Message) bool {
	return o.n.recorder.masker.Params(m, true, o.State()) != nil
}

func (o outboxOwner) ReportUndelivered(m *ircmsg.Message, typed time.Time, err error) {
	o.n.Queue.ReportUndelivered(o.n, m, typed, err)
}

func (o outboxOwner) After(d time.Duration, f func(outbox.Owner)) {
	o.n.After(d, func(n Locked) { f(outboxOwner(n.withCore())) })
}

// presenceOwner implements [presence.Owner].
type presenceOwner lockedCore

func (o presenceOwner) AutoAway() bool { return !o.n.Settings.NoAutoAway }

func (o presenceOwner) SendAway(reason string, replaces engine.RequestID) (engine.RequestID, error) {
	away := wire.New("AWAY", reason)
	if reason == "" {
		away.Params = nil
	}
	o.Cancel(replaces)
	id, err := o.Send(away)
	if err != nil {
		o.n.Network.Log.Warn("cannot send AWAY", "err", err)
	}
	return id, err
}

func (o presenceOwner) After(d time.Duration, f func(presence.Owner)) (cancel func()) {
	return o.n.After(d, func(n Locked) { f(presenceOwner(n.withCore())) })
}

// Presence returns the tracker of where the user is, and the owner that its methods take.
func (n Locked) Presence() (*presence.Tracker, presence.Owner) {
	return &n.presence, presenceOwner(n.withCore())
}

const gapText = "Messages may be missing above: Sluice was not connected, and the server has no history of them"

// backfillOwner implements [backfill.Owner].
type backfillOwner lockedCore

func (o backfillOwner) ISupport() *ircstate.ISupport { return o.State().ISupport() }

func (o backfillOwner) MarkGap(channel string, at storage.Millis) {
	allRead := o.n.Markers.isAtEnd(channel)
	o.n.markGap(channel, at, gapText)
	// Clients count every NOTICE after the read marker as unread.
	if allRead && o.n.Markers.Advance(channel, at, o.Now()) {
		o.n.Notify(MarkerMoved{Buffer: channel})
	}
}

func (o backfillOwner) After(d time.Duration, f func()) { o.n.After(d, func(Locked) { f() }) }

// backfillUpstream implements [backfill.Upstream].
type backfillUpstream struct{ nw *Network }

func (u backfillUpstream) Do(f func(backfill.Owner)) {
	u.nw.Do(func(n Locked) { f(backfillOwner(n.withCore())) })
}

func (u backfillUpstream) Request(ctx context.Context, m ircmsg.Message) ([]engine.Message, error) {
	return u.nw.client.RequestBackground(ctx, m.Command, m.Params...)
}

func (u backfillUpstream) Merge(buffer string, messages []engine.Message) error {
	return u.nw.merge(u.nw.ctx, buffer, messages)
}
