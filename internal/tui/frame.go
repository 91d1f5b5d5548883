package tui

import (
	"fmt"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
)

// Side panels are hidden so that the conversation keeps at least this many columns.
const minConversation = 58

// A layout divides the screen between the side panels and the conversation.
type layout struct {
	// These reverse whether a side panel is shown, which otherwise depends on the width.
	flipSidebar, flipMembers bool
	// banner is where that was in the last frame, for the mouse.
	banner area
}

// split draws the borders, and returns the areas between them. That of a hidden panel is empty.
func (l *layout) split(whole area, hasMembers bool) (sidebar, main, members area) {
	main = whole
	panel := func(width int, flipped bool) int {
		if fits := main.width-width-1 >= minConversation; fits == flipped {
			return 0
		}
		return min(width, main.width/2)
	}
	if width := panel(min(max(main.width/6, 16), 24), l.flipSidebar); width > 0 {
		sidebar = main.part(0, 0, width, main.height)
		main.part(width, 0, 1, main.height).fill('│', faint)
		main = main.part(width+1, 0, main.width, main.height)
	}
	if width := panel(min(max(main.width/4, 20), 36), l.flipMembers); width > 0 && hasMembers {
		members = main.part(main.width-width, 0, width, main.height)
		main.part(main.width-width-1, 0, 1, main.height).fill('│', faint)
		main = main.part(0, 0, main.width-width-1, main.height)
	}
	return sidebar, main, members
}

func drawFrame(u *ui) {
	whole, b := u.canvas.begin(), u.chat.Current
	if u.Watching(b) {
		b.Unread.MarkRead()
	}
	left, main, right := u.layout.split(whole, b.IsChannel)
	drawTitle(main.part(0, 0, main.width, 1), b)
	u.layout.banner = drawBanner(main.part(0, 1, main.width, 1), b)
	top := 1 + u.layout.banner.height
	u.sidebar.draw(left, u.chat)
	visible := u.members.draw(right, b, u.avatars)
	u.timeline.draw(main.part(0, top, main.width, main.height-top-2))
	drawStatus(main.part(0, main.height-2, main.width, 1), u)
	input := main.part(0, main.height-1, main.width, 1)
	prompt := input.write(0, 0, span{shorten(b.Network.Nick, input.width/4), bold}, span{" › ", accent})
	u.editor.draw(input.part(prompt, 0, input.width, 1), u.overlay == nil, false)
	if u.overlay != nil {
		u.overlay.draw(u, whole)
	}
	u.canvas.show()
	if b.IsPrivate() {
		visible = []string{b.Name}
	}
	u.chat.Visible.Set(visible)
}

func drawTitle(a area, b *chat.Buffer) {
	topic := ircfmt.Strip(b.Topic())
	if b.IsPrivate() {
		topic = chat.DisplayName(b.Network.Profiles.Of(b.Name))
	}
	a.fill(' ', inverse)
	x := a.write(1, 0, span{b.Title(), inverse.Bold(true)})
	if topic != "" {
		a.write(x+2, 0, span{shorten(topic, a.width-x-3), inverse})
	}
}

// drawBanner shows the most pressing problem, and returns the area that it took.
func drawBanner(a area, b *chat.Buffer) area {
	var text, hint string
	switch n, notices := b.Network, b.Network.Notices.List; {
	case n.Offline() != "":
		text, hint = "Offline: "+n.Offline(), " retrying"
	case len(notices) == 1:
		text, hint = notices[0].Text, " /dismiss"
	case len(notices) > 1:
		text, hint = notices[len(notices)-1].Text, fmt.Sprintf(" /notices (%d)", len(notices))
	case b.IsChannel && !b.Joined:
		text, hint = "You are not in this channel", " /join"
	case n.LoginError != nil:
		text, hint = n.LoginError.Error(), " not logged in"
	default:
		return area{}
	}
	a.write(0, 0, span{"! " + shorten(text, a.width-len(hint)-2), alert})
	a.write(a.width-len(hint), 0, span{hint, faint})
	return a
}

func drawStatus(a area, u *ui) {
	t, b := &u.timeline, u.timeline.buffer
	a.fill('─', faint)
	note := span{style: faint}
	switch typing := b.Typing.Nicks(); {
	case u.status != "":
		note = span{u.status, bold}
	case b != u.chat.Current:
		note = span{"Search result: Esc goes back", accent}
	case t.selected != nil:
		note = span{"Type a reply, /react or /redact; Esc deselects", accent}
	case t.anchor != nil && b.Unread.Count() > 0:
		note = span{fmt.Sprintf("%d new below: Esc goes there", b.Unread.Count()), accent}
	case t.anchor != nil:
		note = span{"More below: Esc goes to the end", accent}
	case len(typing) == 1:
		note.text = typing[0] + " is typing…"
	case len(typing) > 1:
		note.text = strings.Join(typing, ", ") + " are typing…"
	}
	hint := span{" F1 help ", faint}
	if unread, mentions := u.chat.UnreadElsewhere(); u.sidebar.width == 0 && unread > 0 {
		hint = span{fmt.Sprintf(" %d unread, %d for you: Alt+A ", unread, mentions), bold}
	}
	if x := a.width - len(hint.text) - 1; note.text == "" || uniseg.StringWidth(note.text)+3 <= x {
		a.write(x, 0, hint)
	}
	if note.text != "" {
		a.write(1, 0, span{" " + shorten(note.text, a.width-4) + " ", note.style})
	}
}
