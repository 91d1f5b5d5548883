package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

const (
	networksCap    = "soju.im/bouncer-networks"
	chathistoryCap = "draft/chathistory"
	markerCap      = "draft/read-marker"
	searchCap      = "soju.im/search"

	botNick = "BouncerServ"

	// maxBuffers bounds the buffers of a network. Further conversations are shown in the network's own.
	maxBuffers = 5000
)

var wantedCaps = []string{
	networksCap, networksCap + "-notify", chathistoryCap, markerCap, searchCap, "draft/event-playback", "draft/message-redaction",
}

// A network is one connection, with its buffers.
type network struct {
	*ui
	// id is the bouncer's for it.
	id, name string
	client   *engine.Client
	stop     context.CancelFunc
	requests map[engine.RequestID]*request

	server  *buffer
	buffers map[string]*buffer // by folded name
	mapping ircstate.CaseMapping

	nick  string
	ready bool
	// admitted is set once it has been ready.
	admitted bool
	// fault is why we are not connected, and upstreamFault why the bouncer is not.
	fault, upstreamFault string
	// bouncer is set if it keeps our channels, and sluice if it has the SLUICE command.
	bouncer, sluice bool
	notices         []notice
}

func (u *ui) connect(login, name string) (*network, error) {
	endpoint, cfg := u.Connect(login)
	cfg.Caps = wantedCaps
	if login != "" {
		cfg.Subscribe = []string{metadata.DisplayName, metadata.Avatar, pinnedKey, mutedKey}
	}
	client, err := engine.NewClient(endpoint, cfg)
	if err != nil {
		return nil, err
	}
	n := &network{
		ui: u, name: name, client: client, nick: cfg.Nick, fault: "connecting", mapping: ircstate.ASCII,
		requests: map[engine.RequestID]*request{}, buffers: map[string]*buffer{},
	}
	n.server = &buffer{network: n, paging: paging{exhausted: true}}
	var ctx context.Context
	ctx, n.stop = context.WithCancel(u.ctx)
	events := client.Subscribe(ctx)
	u.running.Go(func() { _ = client.Run(ctx) }) // it ends only when told to
	u.running.Go(func() {
		for event, err := range events {
			u.post(func() {
				u.dirty = true
				if err != nil {
					n.ready, n.fault = false, "more arrived than could be shown; start the client again"
				} else if ctx.Err() == nil {
					n.handle(event)
				}
			})
		}
	})
	return n, nil
}

// ask returns what f reads of the engine.
func ask[T any](n *network, f func(*engine.Core) T) (result T) {
	n.client.Do(func(core *engine.Core) { result = f(core) })
	return result
}

func (n *network) has(capability string) bool {
	return ask(n, func(core *engine.Core) bool { return core.HasCap(capability) })
}

func (n *network) isChannel(name string) bool {
	return ask(n, func(core *engine.Core) bool { return core.State().ISupport().IsChannel(name) })
}

func (n *network) profileOf(nick string) metadata.Profile {
	return ask(n, func(core *engine.Core) metadata.Profile { return profileIn(core, nick) })
}

// profileIn returns what is held on a nick or a channel. It causes no lookup.
func profileIn(core *engine.Core, name string) metadata.Profile {
	if subject := core.State().Subject(name); subject != nil {
		return core.Profiles().Of(subject)
	}
	return nil
}

func (n *network) handle(event engine.Event) {
	switch e := event.(type) {
	case engine.Message:
		if r := n.requests[e.Request]; r == nil || r.take == nil || !r.take(&e) {
			n.receive(&e)
		}
	case engine.Done:
		r := n.requests[e.Request]
		delete(n.requests, e.Request)
		if r != nil && r.done != nil {
			r.done(e.Err)
		}
	case engine.Ready:
		n.connected(e.Nick)
	case engine.Features:
		n.readFeatures()
	case engine.Disconnected:
		n.disconnected(e.Err)
	case engine.Synced:
		n.buffer(e.Channel).synced()
	case engine.WhoApplied:
		if b := n.find(e.Channel); b != nil {
			b.members.stale = true
		}
	case engine.JoinFailed:
		n.buffer(e.Channel).report(errors.New("cannot join: " + e.Reason))
	case engine.ProfileChanged:
		n.notePreferences(e.Target, e.Updates)
	case engine.LookedUp:
		if card, ok := n.overlay.(*card); ok && card.network == n && slices.Contains(e.Askers, cardAsker) && n.mapping.Equal(card.nick, e.Target) {
			card.setProfile(e.Profile, e.Err)
		}
	}
}

func (n *network) readFeatures() {
	n.client.Do(func(core *engine.Core) {
		support := core.State().ISupport()
		n.sluice, n.bouncer = support.Has("SLUICE"), core.HasCap(networksCap)
		if id, bound := support.Get("BOUNCER_NETID"); bound {
			n.id = id
		}
		if core.Ready() && support.CaseMapping() != n.mapping {
			old := n.buffers
			n.mapping, n.buffers = support.CaseMapping(), map[string]*buffer{}
			for _, b := range old {
				n.buffers[n.mapping.Fold(b.name)] = b
			}
		}
	})
}

// lists reports whether the connection has no network, and only tells of others.
func (n *network) lists() bool { return n.bouncer && n.id == "" }

func (n *network) connected(nick string) {
	n.ready, n.admitted, n.fault, n.nick, n.visible = true, true, "", nick, nil
	n.readFeatures()
	if n.lists() {
		n.discover()
		return
	}
	n.server.add(&line{kind: infoLine, time: n.server.now(), text: "Connected as " + nick + ". To join a channel: /join #name"}, false)
	for _, b := range n.buffers {
		if !b.channel {
			b.fetchLatest()
		}
	}
	n.findConversations()
	n.fetchNotices()
}

func (n *network) disconnected(err error) {
	if n == n.home && !n.admitted && errors.Is(err, engine.ErrLogin) {
		n.failure = err // the same password would only fail again
		n.quit()
	}
	if err.Error() != n.fault {
		n.server.report(err) // the banner has room for only part of it
	}
	n.ready, n.fault = false, err.Error()
	for _, b := range n.buffers {
		b.joined, b.members = false, memberList{}
	}
	if n.bouncer {
		// The bouncer knows best. Joining again would undo another device's PART.
		n.client.Do(func(core *engine.Core) {
			for _, channel := range core.Wanted() {
				core.Forget(channel.Name)
			}
		})
	}
}

// trouble returns why messages cannot reach the network now, or "".
func (n *network) trouble() string { return cmp.Or(n.fault, n.upstreamFault) }

func (n *network) find(name string) *buffer { return n.buffers[n.mapping.Fold(name)] }

// buffer returns the named buffer, making it if need be.
func (n *network) buffer(name string) *buffer {
	if b := n.find(name); b != nil || name == "" || len(n.buffers) >= maxBuffers {
		return cmp.Or(b, n.server)
	}
	b := &buffer{network: n, name: strings.Clone(name), channel: n.isChannel(name)}
	n.buffers[n.mapping.Fold(b.name)] = b
	if !b.channel {
		b.fetchLatest()
		b.fetchPreferences()
	}
	if n.Last == b.place() || n.Last == (Place{}) && b.channel && n.undecided() {
		n.open(b)
	}
	return b
}

func (n *network) close(b *buffer) {
	if n.current == b {
		n.step(-1)
	}
	delete(n.buffers, n.mapping.Fold(b.name))
}

// openFirstChannel is for when the buffer that was last open has not come.
func (n *network) openFirstChannel() {
	elsewhere := slices.ContainsFunc(n.networks, func(other *network) bool {
		return other != n && !other.lists() && other.name == n.Last.Network
	})
	all := n.listed()
	if i := slices.IndexFunc(all, func(b *buffer) bool { return b.network == n && b.joined }); i >= 0 && !elsewhere && n.undecided() {
		n.open(all[i])
	}
}

// undecided reports whether a buffer can be opened without getting in the user's way.
func (u *ui) undecided() bool { return !u.chosen && u.overlay == nil && u.editor.empty() }

// closeLeft closes the channels that another device left while we were away. The open one stays, and says so.
func (n *network) closeLeft() {
	for _, b := range n.buffers {
		if n.bouncer && n.trouble() == "" && b.channel && !b.joined && b != n.current && b.draft == "" && len(b.pending) == 0 {
			n.close(b)
		}
	}
}
