package tui

import (
	"fmt"
	"strings"
	"time"

	"example.com/sluice/internal/chat"
)

// drawStatus shows our state on the left, and on the right whatever the user should know now.
func drawStatus(a area, u *ui) {
	a.fill(' ', bar)
	state, note := stateSpans(u.chat.Current), statusNote(u)
	if note.text == "" {
		note = span{u.keys.hint("help") + " help", bar}
		if state.width()+note.width()+3 > a.width {
			note.text = ""
		}
	}
	// An answer to what the user has just done goes before the state.
	room := a.width - state.width() - 4
	if note.width() > room && (u.status != "" || room < 20) {
		state, room = nil, a.width-2
	}
	a.write(1, 0, state...)
	if note.text != "" {
		note.text = shorten(note.text, room)
		a.write(a.width-note.width()-1, 0, note)
	}
}

// stateSpans gives our nick and modes, whether we are away, the channel's modes, the lag and the queue.
func stateSpans(b *chat.Buffer) row {
	s := b.Network.Status.Of(b)
	spans := row{{s.Prefix + b.Network.Nick, bar.Bold(true)}}
	add := func(text string) { spans = append(spans, span{" · " + text, bar}) }
	if s.UserModes != "" {
		spans = append(spans, span{" " + s.UserModes, bar})
	}
	if s.Away {
		add("away")
	}
	if s.ChannelModes != "" {
		add(shorten(b.Name, 16) + " " + s.ChannelModes)
	}
	switch {
	case b.Network.Offline() != "":
		add("offline")
	case s.Lag < time.Second:
		add(fmt.Sprintf("lag %d ms", s.Lag.Milliseconds()))
	default:
		add(fmt.Sprintf("lag %.1f s", s.Lag.Seconds()))
	}
	if s.Queued > 0 {
		add(fmt.Sprintf("%d queued", s.Queued))
	}
	return spans
}

func statusNote(u *ui) span {
	t, b, strong := &u.timeline, u.timeline.buffer, bar.Bold(true)
	key := u.keys.hint
	switch typing := b.Typing.Nicks(); {
	case u.status != "":
		return span{u.status, strong}
	case len(u.chat.Uploads.Running) > 0:
		return span{uploadNote(u.chat.Uploads.Running), strong}
	case b.IsMentions() && t.selected != nil:
		return span{key("select-previous") + " chooses, " + key("send") + " goes there", strong}
	case t.selected != nil:
		return span{"Type a reply, /react or /redact; " + key("scroll-to-end") + " deselects", strong}
	case b != u.chat.Current:
		return span{"Earlier history: " + key("scroll-to-end") + " goes back", strong}
	case t.anchor != nil && b.Unread.Count() > 0:
		return span{fmt.Sprintf("%d new below: %s goes there", b.Unread.Count(), key("scroll-to-end")), strong}
	case t.anchor != nil:
		return span{"More below: " + key("scroll-to-end") + " goes to the end", strong}
	case len(typing) == 1:
		return span{typing[0] + " is typing…", bar}
	case len(typing) > 1:
		return span{strings.Join(typing, ", ") + " are typing…", bar}
	}
	if unread, mentions := u.chat.UnreadElsewhere(u.chat.Current); u.sidebar.width == 0 && unread > 0 {
		return span{fmt.Sprintf("%d unread, %d for you: %s", unread, mentions, key("next-unread")), strong}
	}
	return span{}
}
