package device

import (
	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// Receive implements [network.Receiver].
func (d *device) Receive(n network.Locked, p network.Publication) {
	defer d.closeOnPanic()
	switch r, s := &p.Record, &d.stream; {
	case p.Requester == d, p.Requester == nil && sentBy(r, s.positionName(), d.caps):
		s.skip(n, r)
	case s.lagging && (r.Seq != 0 || r.Kind == storage.Reaction):
		// It reads what was stored from history. Typing notifications would be stale.
	case r.Seq == 0 && d.monitored.excludes(n, d.caps, r):
	case p.Ignored, !isShown(r):
		s.advance(n, r)
	case r.Backfilled:
		d.out.scratch = d.renderer().renderOld(n, d.out.scratch[:0], r, p.Decision)
		s.deliver(n, r, d.out.scratch)
	default:
		if shared := p.Rendering; !shared.Valid || shared.Format != uint64(d.caps) {
			d.out.scratch = d.renderer().renderDecided(n, d.out.scratch[:0], r, p.Decision)
			*shared = network.Rendering{Valid: true, Format: uint64(d.caps), Line: d.out.scratch}
		}
		s.deliver(n, r, p.Rendering.Line)
	}
}

// isShown is false for a detached channel's records, and for backfilled joins
// and the like, which a client would take as changes to the present.
func isShown(r *storage.Record) bool {
	return !r.Detached && (!r.Backfilled || r.Kind&storage.Messages != 0)
}

// sentBy reports whether a device shows r already: without echo-message, it shows what it sends.
func sentBy(r *storage.Record, positionName string, caps capSet) bool {
	return r.Sent && r.Origin == positionName && !caps.has(capEcho)
}

// Status implements [network.Receiver].
func (d *device) Status() network.ReceiverStatus {
	s := &d.stream
	return network.ReceiverStatus{Name: s.name, Position: s.positionName(), Lagging: s.lagging, Backlog: d.out.writer.Backlog()}
}

// Notify implements [network.Receiver].
func (d *device) Notify(n network.Locked, event network.Event) {
	defer d.closeOnPanic()
	switch e := event.(type) {
	case network.Upstream:
		notifyUpstream(n, d, e.Event)
	case network.Connected:
		d.toldQueued = false
		followNick(n, d, false)
	case network.NickChanged:
		followNick(n, d, e.Relayed)
	case network.HostChanged:
		imitateRejoin(n, d, e)
	case network.FeaturesChanged:
		offer(n, d, offeredOn(n.Features))
		sendTokens(n, d, tokenChanges(tokensOf(n.Network.ID, e.Old), tokensOf(n.Network.ID, n.Features)))
	case network.ChannelHidden:
		sendPart(n, d.unsolicited(), e.Name, e.Reason)
	case network.ChannelShown:
		showReattached(n, d, e)
	case network.MarkerMoved:
		if e.By != d {
			sendMarker(n, d, e.Buffer)
		}
	case network.PreferenceChanged:
		preferenceChanged(n, d, e)
	case network.CTCPRequest:
		if e.For == d {
			d.unsolicited().sendRecord(n, &e.Record)
		}
	case network.Stopped:
		d.Close(e.Reason)
	}
}

func notifyUpstream(n network.Locked, d *device, event engine.Event) {
	switch e := event.(type) {
	case engine.Synced:
		d.stream.describe(n, e.Channel)
	case engine.ProfileChanged:
		d.profiles.changed(n, d, e)
	case engine.LookedUp:
		d.profiles.lookedUp(n, e.Answer)
	case engine.Presence:
		d.monitored.changed(n, d, e)
	}
}

// followNick gives d our present nick, and tells it so unless the server's NICK has.
func followNick(n network.Locked, d *device, told bool) {
	if !told && n.Core.Nick() != d.nick {
		d.out.send(wire.From(d.nick, "NICK", n.Core.Nick()))
	}
	d.nick = n.Core.Nick()
}

func showReattached(n network.Locked, d *device, e network.ChannelShown) {
	showChannel(n, d, e.Name)
	for i := range e.Missed {
		// A device with chathistory fetches all but the mentions by itself.
		if r := &e.Missed[i]; !sentBy(r, d.stream.positionName(), d.caps) && (!d.caps.has(capChathistory) || n.Preferences.Decide(n, r).Highlight) {
			d.unsolicited().sendOld(n, underNick(n.Core.State(), d.nick, e.Name, *r))
		}
	}
}
