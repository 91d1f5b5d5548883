package chat

import (
	"cmp"
	"errors"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/rules"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	pinnedKey = "soju.im/pinned"
	mutedKey  = "soju.im/muted"
)

var subscribedKeys = []string{metadata.DisplayName, metadata.Avatar, pinnedKey, mutedKey}

var errServerBuffer = errors.New("that works only in a channel or a conversation")

// A Buffer is a channel, a private conversation or, if it has no name, the
// server's messages. It hands each message to the parts that it concerns.
type Buffer struct {
	Network           *Network
	Name              string
	IsChannel, Joined bool
	Pinned, Muted     bool
	// KickedBy is who kicked us from the channel, until we are in it again.
	KickedBy string
	// Draft is what the user had typed when they last left the buffer.
	Draft string

	Lines   Lines
	History History
	Unread  Unread
	Outbox  Outbox
	Members Members
	Typing  Typing

	// unmutedLevel is what /notify has chosen, where no bouncer keeps that.
	unmutedLevel rules.Level
}

func newBuffer(n *Network, name string, isChannel bool) *Buffer {
	b := &Buffer{Network: n, Name: name, IsChannel: isChannel}
	b.History.buffer, b.Unread.buffer, b.Outbox.buffer, b.Members.buffer, b.Typing.buffer = b, b, b, b, b
	return b
}

func (b *Buffer) place() Place { return Place{b.Network.Name, b.Name} }

// Title returns the buffer's name, or for the server's buffer, the network's.
func (b *Buffer) Title() string {
	if b.IsMentions() {
		return "Mentions"
	}
	return cmp.Or(b.Name, b.Network.Name)
}

// Listed returns the buffer of that name in the list: b itself, unless it is the context of a search result.
func (b *Buffer) Listed() *Buffer { return b.Network.Buffer(b.Name) }

// IsPrivate reports whether the buffer is a conversation with one person.
func (b *Buffer) IsPrivate() bool { return b.Name != "" && !b.IsChannel }

// Topic returns a channel's topic, with its formatting codes.
func (b *Buffer) Topic() string {
	return withCore(b.Network.conn, func(core *engine.Core) string {
		if channel := core.State().Channel(b.Name); channel != nil {
			return channel.Topic().Text
		}
		return ""
	})
}

// ShowError adds an error of the client's own to the end of the buffer.
func (b *Buffer) ShowError(text string) { b.show(Error, text) }

func (b *Buffer) show(kind Kind, text string) {
	b.add(&Line{Kind: kind, Time: b.Lines.endTime(), Text: text}, newer)
}

func (b *Buffer) add(l *Line, from direction) {
	if b.IsMentions() {
		b.Network.Server.add(l, from)
		return
	}
	l.Buffer = b
	b.Lines.insert(l, from)
	// An older page is kept because the user is reading it. Merged joins take ids but no lines.
	if b.Lines.Len() > maxLines && from == newer || len(b.Lines.byID) > 2*maxLines {
		b.dropUntil(b.Lines.At(b.Lines.Len() / 10).Time)
	}
}

// dropUntil drops the lines up to t, other than our undelivered ones. They can be paged in again.
func (b *Buffer) dropUntil(t time.Time) {
	old := func(l *Line) bool { return !l.Time.After(t) && l.Delivery == Delivered }
	b.Lines.removeFunc(old)
	b.Unread.removeFunc(old)
	b.History.oldest, b.History.exhausted = wire.Reference{Time: t.Add(time.Millisecond)}, b.Name == ""
}

func (b *Buffer) receive(m *engine.Message, from direction) {
	switch m.Command {
	case "TAGMSG":
		if l := b.Lines.ByID(replyTag(m)); l != nil {
			l.react(m)
		}
		if state := wire.Tag(&m.Message, "+typing"); state != "" && !m.Historical && !m.Own {
			b.Typing.set(m.Nick(), state == "active")
		}
	case "REDACT":
		if l := b.Lines.ByID(wire.Param(&m.Message, 1)); l != nil {
			l.erase()
			b.Unread.removeFunc(func(other *Line) bool { return other == l })
		}
		b.Network.client.Mentions.redact(b, wire.Param(&m.Message, 1))
	default:
		l := newLine(b.Network, m)
		if l == nil || b.Lines.contains(l, m.Historical) {
			return
		}
		if l.Own && from == newer && (m.Request == 0 || m.Historical) {
			b.Outbox.confirmByText(l.Text)
		}
		if !m.HasTag("time") {
			l.Time = b.Lines.endTime()
		}
		l.Mention = l.Mention || l.notifies && l.IsMessage() && !b.IsChannel
		b.add(l, from)
		if l.Mention && b.IsChannel && b == b.Network.buffers.find(b.Name) {
			b.Network.client.Mentions.add(l)
		}
		b.Typing.set(l.Nick, false)
		if from == newer {
			b.Unread.add(l, m.Historical)
		}
	}
}

// synced is called when we have joined the channel, and its topic and names are known.
func (b *Buffer) synced() {
	b.Joined, b.KickedBy, b.Members.stale = true, "", true
	if b.Network.viaBouncer {
		profile := b.Network.Profiles.Of(b.Name)
		b.Pinned, b.Muted = profile.Get(pinnedKey) == "1", profile.Get(mutedKey) == "1"
	}
	if b == b.Network.client.Current {
		b.Members.fetch()
	}
	b.History.fetchLatest()
}

// Part leaves a channel or closes a conversation. The reason may be left out.
func (b *Buffer) Part(reason ...string) error {
	n := b.Network
	switch {
	case b.Name == "":
		return errServerBuffer
	case b.Joined:
		b.Outbox.Send(wire.New("PART", append([]string{b.Name}, reason...)...))
		return nil // the server's PART closes the buffer
	case b.IsChannel && n.viaBouncer:
		n.conn.query(wire.New("PART", b.Name), nil) // it may still be trying to join
	default:
		n.conn.client.Do(func(core *engine.Core) { core.Forget(b.Name) })
	}
	n.close(b)
	return nil
}

// Detach has the bouncer stay in the channel but hide it.
func (b *Buffer) Detach() error {
	if !b.Network.viaBouncer || !b.IsChannel {
		return errors.New("detaching works only in a channel, and needs a bouncer")
	}
	return b.Part("detach")
}

// TogglePin pins or unpins the buffer. Without a bouncer to store it, this lasts until the client ends.
func (b *Buffer) TogglePin() error { return b.toggle(&b.Pinned, pinnedKey) }

// ToggleMute is like [Buffer.TogglePin] for muting.
func (b *Buffer) ToggleMute() error { return b.toggle(&b.Muted, mutedKey) }

func (b *Buffer) toggle(on *bool, key string) error {
	if b.Name == "" {
		return errServerBuffer
	}
	*on = !*on
	value := "0"
	if *on {
		value = "1"
	}
	if b.Network.viaBouncer {
		b.Network.conn.query(wire.New("METADATA", b.Name, "SET", key, value), func(_ []engine.Message, err error) {
			if err != nil {
				b.ShowError("The bouncer did not save that: " + Reason(err))
			}
		})
	}
	return nil
}

// fetchPreferences asks whether a conversation is pinned or muted. The bouncer may have said so before the buffer existed.
func (b *Buffer) fetchPreferences() {
	if b.Network.viaBouncer {
		b.Network.conn.query(wire.New("METADATA", b.Name, "GET", pinnedKey, mutedKey), func(replies []engine.Message, _ error) {
			b.applyPreferences(updatesIn(replies))
		})
	}
}

func (b *Buffer) applyPreferences(updates []metadata.Update) {
	for _, u := range updates {
		switch {
		case !b.Network.viaBouncer: // on a server, these keys would be someone else's
		case u.Key == pinnedKey:
			b.Pinned = u.Value == "1"
		case u.Key == mutedKey:
			b.Muted = u.Value == "1"
		}
	}
}
