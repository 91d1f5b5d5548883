package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
	"example.com/sluice/ircstate"
)

const (
	// typingFor is how long the specification lets one notification stand.
	typingFor = 6 * time.Second
	// These bound what others can attach to a buffer and a message.
	maxTyping    = 16
	maxReactions = 256
)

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

func replyTag(m *engine.Message) string {
	return cmp.Or(wire.Tag(&m.Message, "+draft/reply"), wire.Tag(&m.Message, "+reply"))
}

// lineOf returns nil for what is not shown.
func (n *network) lineOf(m *engine.Message) *line {
	l := &line{kind: infoLine, id: wire.Tag(&m.Message, "msgid"), time: m.Time, nick: m.Nick(), own: m.Own}
	moved := func(verb, who string) {
		l.kind, l.movements = movementLine, map[string]*tally{verb: {1, []string{who}}}
	}
	second := wire.Param(&m.Message, 1)
	switch m.Command {
	case "PRIVMSG", "NOTICE":
		return n.talk(l, m)
	case "JOIN":
		if n.bouncer && m.Own && !m.Historical && m.Request == 0 && l.id == "" {
			return nil // it only tells us where we are
		}
		moved("joined", l.nick)
	case "PART", "QUIT":
		moved("left", l.nick)
	case "NICK":
		moved("changed nick", l.nick+" → "+m.Text())
	case "KICK":
		l.text = l.nick + " removed " + second + ": " + wire.Param(&m.Message, 2)
	case "MODE":
		l.text = l.nick + " set " + strings.Join(m.Params[min(1, len(m.Params)):], " ")
	case "TOPIC":
		l.text = l.nick + " set the topic: " + second
	case "INVITE":
		l.text = l.nick + " invited " + wire.Param(&m.Message, 0) + " to " + second
	case "FAIL", "WARN", "NOTE", "ERROR", "WALLOPS":
		l.text = m.Text()
	default:
		if l.text = wordsOf(m); l.text == "" {
			return nil
		}
	}
	if wire.IsError(&m.Message) {
		l.kind = errorLine
	}
	return l
}

func (n *network) talk(l *line, m *engine.Message) *line {
	var ok bool
	if l.kind, l.text, ok = kindOfText(m.Text()); !ok && m.Command == "PRIVMSG" {
		return nil
	} else if m.Command == "NOTICE" {
		l.kind = noticeLine
	}
	l.replyTo = replyTag(m)
	n.client.Do(func(core *engine.Core) {
		state := core.State()
		l.own = l.own || isSelf(state, l.nick)
		l.mention = !l.own && m.Command == "PRIVMSG" && state.Mentions(l.text)
	})
	if l.own && l.kind != actionLine {
		l.text = n.masked(&m.Message)
	}
	return l
}

func isSelf(state *ircstate.State, nick string) bool { return nick != "" && state.IsSelf(nick) }

// kindOfText unwraps an action. For any other CTCP, ok is false.
func kindOfText(text string) (_ lineKind, shown string, ok bool) {
	inner, wrapped := strings.CutPrefix(text, "\x01")
	if !wrapped {
		return chatLine, text, true
	}
	shown, ok = strings.CutPrefix(strings.TrimSuffix(inner, "\x01"), "ACTION ")
	return actionLine, shown, ok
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

func (b *buffer) setTyping(nick string, typing bool) {
	if t := b.typing[nick]; t != nil {
		t.stop()
		delete(b.typing, nick)
	}
	if !typing || len(b.typing) >= maxTyping {
		return
	}
	if b.typing == nil {
		b.typing = map[string]*timer{}
	}
	b.typing[nick] = new(timer)
	b.network.reset(b.typing[nick], typingFor, func() {
		delete(b.typing, nick)
		b.network.dirty = true
	})
}
