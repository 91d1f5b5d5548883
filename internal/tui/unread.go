package tui

import (
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// markDelay gathers the messages of a busy channel into one MARKREAD.
	markDelay = time.Second
	// maxUnread is where counting stops, for all but mentions.
	maxUnread = 1000
)

// reading is how far the user has read a buffer, on any device.
type reading struct {
	// marker is the time that the server has, and seen the latest that was on our screen.
	marker, seen time.Time
	unread       []*line
	// rule is the first line that was unread when the user came to the buffer.
	rule *line
}

func (b *buffer) mentions() (count int) {
	for _, l := range b.unread {
		if l.mention {
			count++
		}
	}
	return count
}

func (b *buffer) noteUnread(l *line, replayed bool) {
	n := b.network
	if l.own || !l.isTalk() || b.name == "" || replayed && (!l.time.After(b.marker) || !l.time.After(b.seen)) {
		return
	}
	watched := !replayed && n.view == b && b.anchor == nil && !n.unfocused
	if !watched && (len(b.unread) < maxUnread || l.mention && len(b.unread) < 2*maxUnread) {
		b.unread = append(b.unread, l)
	}
	if l.mention && !replayed && !b.muted {
		_ = n.screen.Beep() // a terminal without a bell has the count
	}
}

func (b *buffer) noteMarker(m *engine.Message) {
	at, err := time.Parse(time.RFC3339Nano, strings.TrimPrefix(m.Text(), "timestamp="))
	if err == nil && at.After(b.marker) {
		b.marker = at
		b.unread = slices.DeleteFunc(b.unread, func(l *line) bool { return !l.time.After(at) })
	}
}

// markRead is called when the end of the buffer is in front of the user.
func (b *buffer) markRead() {
	n := b.network
	if len(b.unread) > 0 {
		b.rule, b.unread = slices.MinFunc(b.unread, func(a, b *line) int { return a.time.Compare(b.time) }), nil
	}
	for _, l := range slices.Backward(b.lines[max(len(b.lines)-pageSize, 0):]) {
		if l.isTalk() && !l.pending && l.failure == "" {
			if l.time.After(b.seen) {
				b.seen = l.time
			}
			break
		}
	}
	if b.seen.After(b.marker) && b.name != "" && n.ready && !n.markTimer.pending() {
		n.reset(&n.markTimer, markDelay, b.sendMarker)
	}
}

func (b *buffer) sendMarker() {
	if n := b.network; b.seen.After(b.marker) && b.name != "" && n.ready {
		b.marker = b.seen
		if n.has(markerCap) {
			n.query(wire.New("MARKREAD", b.name, timestamp(b.seen)), nil)
		}
	}
}
