package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// maxReactions bounds what others can attach to a message.
const maxReactions = 256

// receive takes a message that no request has kept to itself.
func (n *network) receive(m *engine.Message) {
	switch m.Command {
	case "BOUNCER":
		n.noteNetwork(m)
	case "MARKREAD":
		if b := n.find(wire.Param(&m.Message, 0)); b != nil {
			b.noteMarker(m)
		}
	case "AWAY":
		for _, b := range n.buffers {
			b.members.touch(m.Nick())
		}
	case "ACCOUNT", "CHGHOST", "SETNAME":
	default:
		for _, b := range n.buffersOf(m) {
			b.take(m, false)
		}
		if !m.Historical {
			n.follow(m)
		}
	}
}

func (n *network) buffersOf(m *engine.Message) (buffers []*buffer) {
	names := m.Channels
	switch {
	case m.Command == "TAGMSG", m.Command == "NOTICE" && !n.isChannel(m.Buffer) && m.Nick() != botNick && !m.Historical:
		// These open no buffer, or each service's greeting would.
		if b := n.find(m.Buffer); b != nil || m.Command == "TAGMSG" {
			return []*buffer{cmp.Or(b, n.server)}
		}
		names = nil
	case m.Buffer != "":
		names = []string{m.Buffer}
	case m.Command == "REDACT":
		return slices.Collect(maps.Values(n.buffers)) // the sender may have changed nick since
	case (m.Command == "NICK" || m.Command == "QUIT") && n.find(m.Nick()) != nil:
		names = append(slices.Clone(names), m.Nick())
	case wire.IsReply(&m.Message):
		names = nil
	}
	for _, name := range names {
		buffers = append(buffers, n.buffer(name))
	}
	switch {
	case len(buffers) > 0:
		return buffers
	case n.current.network == n && (m.Request != 0 || m.Command == "INVITE"), n.lists():
		return []*buffer{n.current}
	default:
		return []*buffer{n.server}
	}
}

// follow acts on what a live message changes of the present.
func (n *network) follow(m *engine.Message) {
	for _, name := range m.Channels {
		switch b := n.find(name); {
		case b == nil:
		case m.Command == "JOIN", m.Command == "PART", m.Command == "QUIT":
			b.members.touch(m.Nick())
		case m.Command == "NICK":
			b.members.touch(m.Nick(), m.Text())
		case m.Command == "KICK", m.Command == "MODE": // these may spell a nick otherwise
			b.members.stale = true
		}
	}
	switch b := n.find(wire.Param(&m.Message, 0)); {
	case m.Command == "NICK" && m.Own:
		n.nick = m.Text()
	case m.Command == "NICK":
		n.followRename(m.Nick(), m.Text())
	case m.Nick() == botNick && (m.Command == "NOTICE" || m.Command == "REDACT"):
		n.fetchNotices()
	case b == nil:
	case m.Command == "JOIN" && m.Own:
		b.joined = true
	case m.Command == "PART" && m.Own:
		n.close(b)
	case m.Command == "KICK" && n.mapping.Equal(wire.Param(&m.Message, 1), n.nick):
		b.joined = false
	}
}

// followRename keeps a conversation with its person, and not with whoever takes their old nick.
func (n *network) followRename(old, nick string) {
	switch b, other := n.find(old), n.find(nick); {
	case b == nil || b.channel:
	case other == nil || other == b:
		delete(n.buffers, n.mapping.Fold(old))
		b.filedAs, b.name = cmp.Or(b.filedAs, b.name), strings.Clone(nick)
		n.buffers[n.mapping.Fold(b.name)] = b
	case n.current == b:
		other.draft = n.editor.String()
		n.open(other)
	}
}

// take puts a message in the buffer. See [buffer.add] for early.
func (b *buffer) take(m *engine.Message, early bool) {
	switch m.Command {
	case "TAGMSG":
		b.react(m)
		if state := wire.Tag(&m.Message, "+typing"); state != "" && !m.Historical && !m.Own {
			b.setTyping(m.Nick(), state == "active")
		}
	case "REDACT":
		if l := b.byID[wire.Param(&m.Message, 1)]; l != nil {
			l.redacted, l.text, l.reactions = true, "", nil
			b.unread = slices.DeleteFunc(b.unread, func(other *line) bool { return other == l })
		}
	default:
		l := b.network.lineOf(m)
		if l == nil || b.holds(l, m.Historical) {
			return
		}
		if i := slices.IndexFunc(b.pending, func(p *line) bool { return l.own && p.text == l.text && !early }); i >= 0 {
			b.remove(b.pending[i])
		}
		if !m.HasTag("time") {
			l.time = b.now()
		}
		l.mention = (l.mention || !b.channel && l.kind <= actionLine && !l.own) && l.nick != botNick
		b.add(l, early)
		b.setTyping(l.nick, false)
		if !early {
			b.noteUnread(l, m.Historical)
		}
	}
}

func (b *buffer) react(m *engine.Message) {
	l := b.byID[replyTag(m)]
	if l == nil || l.redacted {
		return
	}
	added, removed := reaction{wire.Tag(&m.Message, "+draft/react"), m.Nick()}, reaction{wire.Tag(&m.Message, "+draft/unreact"), m.Nick()}
	l.reactions = slices.DeleteFunc(l.reactions, func(r reaction) bool { return r == removed })
	if added.text != "" && !slices.Contains(l.reactions, added) && len(l.reactions) < maxReactions {
		l.reactions = append(l.reactions, added)
	}
}
