package chat

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"example.com/sluice/engine"
	"example.com/sluice/internal/ctcp"
	"example.com/sluice/internal/rules"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	networksCap    = "soju.im/bouncer-networks"
	chathistoryCap = "draft/chathistory"
	markerCap      = "draft/read-marker"
	searchCap      = "soju.im/search"

	botNick = "BouncerServ"

	errLinkChannel = "470"
)

var wantedCaps = []string{
	networksCap, networksCap + "-notify", chathistoryCap, markerCap, searchCap, "draft/event-playback", "draft/message-redaction", rules.Tag,
}

// A Network turns the events of one connection into changes to its buffers.
type Network struct {
	Name, Nick string
	// Server is the buffer for whatever belongs to no channel or conversation.
	Server   *Buffer
	Notices  Notices
	Profiles Profiles
	Rules    Rules
	Status   Status
	// LoginError is why we are connected but not logged in to our account.
	LoginError error

	client  *Client
	conn    *conn
	buffers bufferSet
	// id is the bouncer's name for the network in BOUNCER commands.
	id               string
	ready, everReady bool
	// offline is why we are not connected, and upstreamOffline why the bouncer is not.
	offline, upstreamOffline string
	// viaBouncer is set if a bouncer keeps our channels, and viaSluice if it has the SLUICE command.
	viaBouncer, viaSluice bool
	searchedMentions      bool
	ctcpLimit             *rate.Limiter
	// maybeTLS is set while a server that we reach in plain text has never sent a line.
	maybeTLS bool
}

func newNetwork(c *Client, name string, endpoint engine.Endpoint, cfg engine.Config) (*Network, error) {
	client, err := engine.NewClient(endpoint, cfg)
	if err != nil {
		return nil, err
	}
	n := &Network{
		Name: name, Nick: cfg.Nick, client: c, offline: "connecting",
		conn:      &conn{client: client, requests: map[engine.RequestID]request{}},
		buffers:   bufferSet{ircstate.ASCII, map[string]*Buffer{}},
		ctcpLimit: ctcp.NewLimiter(),
		maybeTLS:  endpoint.Dial == nil && strings.HasPrefix(endpoint.URL, "irc://"),
	}
	n.Server, n.Notices.network, n.Profiles.network, n.Status.network = newBuffer(n, "", false), n, n, n
	n.Rules.network = n
	n.conn.run(c.Loop, n.handle)
	return n, nil
}

// Offline returns why messages cannot reach the network now, or "" if they can.
func (n *Network) Offline() string { return cmp.Or(n.offline, n.upstreamOffline) }

// IsChannel reports whether name has one of the network's channel prefixes.
func (n *Network) IsChannel(name string) bool {
	return withCore(n.conn, func(core *engine.Core) bool { return core.State().ISupport().IsChannel(name) })
}

// unbound reports whether the connection is to a bouncer itself, and not to one of its networks.
func (n *Network) unbound() bool { return n.viaBouncer && n.id == "" }

// Find returns the named buffer, or nil.
func (n *Network) Find(name string) *Buffer { return n.buffers.find(name) }

// Buffer returns the named buffer, making it if need be. Past maxBuffers it returns the server's.
func (n *Network) Buffer(name string) *Buffer {
	if b := n.buffers.find(name); b != nil || name == "" || len(n.buffers.byName) >= maxBuffers {
		return cmp.Or(b, n.Server)
	}
	b := newBuffer(n, strings.Clone(name), n.IsChannel(name))
	n.buffers.add(b)
	if !b.IsChannel {
		b.History.fetchLatest()
		b.fetchPreferences()
	}
	n.client.offer(b)
	return b
}

func (n *Network) close(b *Buffer) {
	if n.client.Current == b {
		n.client.Step(-1)
	}
	n.buffers.remove(b)
}

// Join joins a comma-separated list of channels, and opens the first. The leading # and the keys may be left out.
func (n *Network) Join(channels string, keys ...string) error {
	if n.unbound() {
		return errors.New("add a network first, with /network")
	}
	if !n.IsChannel(channels) {
		channels = "#" + channels
	}
	first, _, _ := strings.Cut(channels, ",")
	b := n.Buffer(first)
	n.client.Open(b)
	b.Outbox.Send(wire.New("JOIN", append([]string{channels}, keys...)...))
	return nil
}

func (n *Network) handle(event engine.Event) {
	switch e := event.(type) {
	case engine.Message:
		n.maybeTLS = false
		n.receive(&e)
	case engine.Ready:
		n.connected(e.Nick)
	case engine.Features:
		n.readFeatures()
	case engine.Disconnected:
		n.disconnected(e.Err)
	case engine.LoginFailed:
		n.LoginError = e.Err
		n.Server.ShowError(e.Err.Error())
	case engine.LoggedIn:
		n.LoginError = nil
	case engine.Synced:
		n.Buffer(e.Channel).synced()
	case engine.WhoApplied:
		if b := n.buffers.find(e.Channel); b != nil {
			b.Members.stale = true
		}
	case engine.JoinFailed:
		if e.Forward != "" {
			n.forwarded(e.Channel, e.Forward)
		} else {
			n.Buffer(e.Channel).ShowError("Cannot join " + e.Channel + ": " + e.Reason)
		}
	case engine.ProfileChanged:
		if b := n.buffers.find(e.Target); b != nil {
			b.applyPreferences(e.Updates)
		}
	case engine.LookedUp:
		n.Profiles.lookedUp(e.Answer)
	}
}

func (n *Network) readFeatures() {
	n.conn.client.Do(func(core *engine.Core) {
		support := core.State().ISupport()
		n.viaSluice, n.viaBouncer = support.Has("SLUICE"), core.HasCap(networksCap)
		if id, bound := support.Get("BOUNCER_NETID"); bound {
			n.id = id
		}
		if core.Ready() {
			n.buffers.setMapping(support.CaseMapping())
		}
	})
}

func (n *Network) connected(nick string) {
	n.ready, n.everReady, n.offline, n.Nick = true, true, "", nick
	n.client.Visible.nicks = nil // so that the new connection is told of them
	n.readFeatures()
	if n.unbound() {
		Bouncer{n}.listNetworks()
		return
	}
	n.Server.show(Info, "Connected as "+nick+". To join a channel: /join #name")
	for _, b := range n.buffers.byName {
		if !b.IsChannel {
			b.History.fetchLatest()
		}
	}
	findConversations(n, func() { // a bouncer has sent its JOINs by now
		n.closeParted()
		n.client.openFirstChannel(n)
	})
	n.Notices.fetch()
}

// closeParted closes the channels that another device left while we were disconnected. The open one stays.
func (n *Network) closeParted() {
	for _, b := range n.buffers.byName {
		inUse := b == n.client.Current || b.Draft != "" || len(b.Outbox.pending) > 0
		if n.viaBouncer && n.Offline() == "" && b.IsChannel && !b.Joined && !inUse {
			n.close(b)
		}
	}
}

func (n *Network) disconnected(err error) {
	err = explainTLS(err)
	if n.maybeTLS && !n.everReady {
		err = explainSilence(err)
	}
	if n == n.client.first && !n.everReady && (errors.Is(err, engine.ErrLogin) || errors.As(err, new(tlsError))) {
		n.client.front.Failed(err)
	}
	if err.Error() != n.offline {
		n.Server.ShowError(err.Error())
	}
	n.ready, n.offline, n.LoginError = false, err.Error(), nil
	for _, b := range n.buffers.byName {
		b.Joined, b.Members = false, Members{buffer: b}
	}
	if n.viaBouncer {
		// The bouncer sends the channels again. Rejoining them ourselves would undo another device's PART.
		n.conn.client.Do(func(core *engine.Core) {
			for _, channel := range core.Wanted() {
				core.Forget(channel.Name)
			}
		})
	}
}

// forwarded tells the user that the server puts us in another channel than we asked for, and takes them there.
func (n *Network) forwarded(asked, instead string) {
	text := "Cannot join " + asked + ": the server forwards you to " + instead
	from, to := n.Buffer(asked), n.Buffer(instead)
	from.ShowError(text)
	to.show(Info, text)
	n.client.redirect(from, to)
}

func (n *Network) receive(m *engine.Message) {
	switch m.Command {
	case "BOUNCER":
		if n == n.client.first {
			Bouncer{n}.networkChanged(m)
		}
	case "MARKREAD":
		if b := n.buffers.find(wire.Param(&m.Message, 0)); b != nil {
			b.Unread.applyMarker(m)
		}
	case "AWAY":
		for _, b := range n.buffers.byName {
			b.Members.touch(m.Nick())
		}
	case "ACCOUNT", "CHGHOST", "SETNAME":
	default:
		if m.Command == errLinkChannel && !m.Historical && len(m.Params) > 3 && n.IsChannel(m.Params[2]) {
			n.forwarded(m.Params[1], m.Params[2])
			return
		}
		for _, b := range n.route(m) {
			b.receive(m, newer)
		}
		if !m.Historical {
			n.applyLive(m)
		}
	}
}

// route returns the buffers in which m is shown.
func (n *Network) route(m *engine.Message) (buffers []*Buffer) {
	names := m.Channels
	switch {
	case n.Rules.hides(m), ctcp.IsRequest(&m.Message):
		return nil
	case isCTCPReply(m) && !m.Historical && !m.Own && n.client.Current.Network == n:
		return []*Buffer{n.client.Current}
	case m.Command == "TAGMSG", m.Command == "NOTICE" && !n.IsChannel(m.Buffer) && m.Nick() != botNick && !m.Historical:
		// These open no buffer, or each service's greeting would.
		if b := n.buffers.find(m.Buffer); b != nil || m.Command == "TAGMSG" {
			return []*Buffer{cmp.Or(b, n.Server)}
		}
		names = nil
	case m.Buffer != "":
		names = []string{m.Buffer}
	case m.Command == "REDACT":
		return slices.Collect(maps.Values(n.buffers.byName)) // the sender may have changed nick since
	case (m.Command == "NICK" || m.Command == "QUIT") && n.buffers.find(m.Nick()) != nil:
		names = append(slices.Clone(names), m.Nick())
	case wire.IsReply(&m.Message):
		names = nil
	}
	for _, name := range names {
		buffers = append(buffers, n.Buffer(name))
	}
	switch current := n.client.Current; {
	case len(buffers) > 0:
		return buffers
	case current.Network == n && (m.Request != 0 || m.Command == "INVITE"), n.unbound():
		return []*Buffer{current}
	default:
		return []*Buffer{n.Server}
	}
}

// applyLive updates nicks and memberships, which replayed history must leave alone.
func (n *Network) applyLive(m *engine.Message) {
	for _, name := range m.Channels {
		if b := n.buffers.find(name); b != nil {
			b.Members.apply(m)
		}
	}
	switch b := n.buffers.find(wire.Param(&m.Message, 0)); {
	case ctcp.IsRequest(&m.Message):
		answerCTCP(n, m)
	case m.Command == "NICK" && m.Own:
		n.Nick = m.Text()
	case m.Command == "NICK":
		n.renameConversation(m.Nick(), m.Text())
	case m.Nick() == botNick && (m.Command == "NOTICE" || m.Command == "REDACT"):
		n.Notices.fetch()
	case b == nil:
	case m.Command == "JOIN" && m.Own:
		b.Joined, b.KickedBy = true, ""
	case m.Command == "PART" && m.Own:
		n.close(b)
	case m.Command == "KICK" && n.buffers.mapping.Equal(wire.Param(&m.Message, 1), n.Nick):
		b.Joined, b.KickedBy = false, cmp.Or(m.Nick(), "The server")
	}
}

// renameConversation keeps a conversation with its person, and not with whoever takes their old nick.
func (n *Network) renameConversation(old, nick string) {
	switch b, other := n.buffers.find(old), n.buffers.find(nick); {
	case b == nil || b.IsChannel:
	case other == nil || other == b:
		n.buffers.remove(b)
		b.History.formerName, b.Name = cmp.Or(b.History.formerName, b.Name), strings.Clone(nick)
		n.buffers.add(b)
	default:
		n.client.redirect(b, other)
	}
}
