package chat

import (
	"slices"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// markDelay gathers the messages of a busy channel into one MARKREAD.
	markDelay = time.Second
	// maxUnread is where counting stops. Mentions count up to twice that.
	maxUnread = 1000
	// bouncerName is the source of Sluice's marks of a gap in history, which nobody said.
	bouncerName = "sluice.bouncer"
)

// Unread tracks which of a buffer's messages the user has not read on any device.
type Unread struct {
	// First is the first line that was unread when the user came to the buffer, or nil.
	First *Line

	buffer *Buffer
	lines  []*Line
	// marker is the server's read marker, and seen the time of the newest message that we have shown.
	marker, seen time.Time
	delay        timer
}

// Count returns the number of unread messages.
func (u *Unread) Count() int { return len(u.lines) }

// Mentions returns how many of them mention the user or are private.
func (u *Unread) Mentions() (count int) {
	for _, l := range u.lines {
		if l.Mention {
			count++
		}
	}
	return count
}

// add counts a new line. A live one counts even if it is dated before the marker, since it may have come late.
func (u *Unread) add(l *Line, replayed bool) {
	b, front := u.buffer, u.buffer.Network.client.front
	if !l.IsMessage() {
		u.alert(l, replayed) // an invitation
		return
	}
	if l.Own || l.Nick == bouncerName || b.Name == "" || replayed && (!l.Time.After(u.marker) || !l.Time.After(u.seen)) {
		return
	}
	if (replayed || !front.Watching(b)) && (len(u.lines) < maxUnread || l.Mention && len(u.lines) < 2*maxUnread) {
		u.lines = append(u.lines, l)
	}
	u.alert(l, replayed)
}

func (u *Unread) alert(l *Line, replayed bool) {
	if l.notifies && !replayed {
		u.buffer.Network.client.front.Mentioned(u.buffer, l)
	}
}

func (u *Unread) removeFunc(drop func(*Line) bool) { u.lines = slices.DeleteFunc(u.lines, drop) }

// fetchMarker asks for a conversation's marker. A channel's comes with its JOIN.
func (u *Unread) fetchMarker() {
	if b, n := u.buffer, u.buffer.Network; !b.IsChannel && n.conn.hasCap(markerCap) && !n.unbound() {
		n.conn.query(wire.New("MARKREAD", b.Name), func(replies []engine.Message, _ error) {
			for i := range replies {
				u.applyMarker(&replies[i])
			}
		})
	}
}

func (u *Unread) applyMarker(m *engine.Message) {
	if at, ok := wire.ParseReference(m.Text()); ok && at.Time.After(u.marker) {
		u.marker = at.Time
		u.removeFunc(func(l *Line) bool { return !l.Time.After(at.Time) })
	}
}

// MarkRead says that the user can see the end of the buffer. Their other devices are told within a second.
func (u *Unread) MarkRead() {
	if len(u.lines) > 0 {
		u.First, u.lines = slices.MinFunc(u.lines, func(a, b *Line) int { return a.Time.Compare(b.Time) }), nil
	}
	for _, l := range slices.Backward(u.buffer.Lines.recent()) {
		if l.IsMessage() && l.Delivery == Delivered {
			if l.Time.After(u.seen) {
				u.seen = l.Time
			}
			break
		}
	}
	if u.markerIsBehind() && !u.delay.pending() {
		u.delay.reset(u.buffer.Network.client.Loop, markDelay, u.sendMarker)
	}
}

// leave is called when the user opens another buffer.
func (u *Unread) leave() {
	u.First = nil
	u.sendMarker()
}

func (u *Unread) markerIsBehind() bool {
	return u.seen.After(u.marker) && u.buffer.Name != "" && u.buffer.Network.ready
}

func (u *Unread) sendMarker() {
	if !u.markerIsBehind() {
		return
	}
	u.marker = u.seen
	if conn := u.buffer.Network.conn; conn.hasCap(markerCap) {
		conn.query(wire.New("MARKREAD", u.buffer.Name, wire.Reference{Time: u.seen}.String()), nil)
	}
}
