package tui

import (
	"fmt"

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
// A panel takes only the width that it needs, but is shown only if its greatest would fit, so that it stays as it grows.
func (l *layout) split(whole area, sidebarNeeds, membersNeed int) (sidebar, main, members area) {
	main = whole
	room := whole.width
	panel := func(needed, greatest int, flipped bool) int {
		if fits := room-greatest-1 >= minConversation; fits == flipped {
			return 0
		}
		greatest = min(greatest, room/2)
		room -= greatest + 1
		return min(needed, greatest)
	}
	if width := panel(sidebarNeeds, min(max(room/6, 16), 24), l.flipSidebar); width > 0 {
		sidebar = main.part(0, 0, width, main.height)
		main.part(width, 0, 1, main.height).fill('│', faint)
		main = main.part(width+1, 0, main.width, main.height)
	}
	if width := panel(membersNeed, min(max(room/4, 20), 36), l.flipMembers); width > 0 {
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
	left, main, right := u.layout.split(whole, u.sidebar.fit(u.chat, whole.height), u.members.fit(b, whole, u.avatars))
	drawTitle(main.part(0, 0, main.width, 1), b)
	u.layout.banner = drawBanner(main.part(0, 1, main.width, 1), b)
	top := 1 + u.layout.banner.height
	u.sidebar.draw(left, u.chat)
	visible := u.members.draw(right, b, u.avatars)
	main = drawInput(main, u)
	u.timeline.draw(main.part(0, top, main.width, main.height-top-1))
	drawStatus(main.part(0, main.height-1, main.width, 1), u)
	if u.overlay != nil {
		u.overlay.draw(u, whole)
	}
	u.canvas.show()
	u.alerter.setTitle(u)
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
	a.fill(' ', bar)
	x := a.write(1, 0, span{b.Title(), bar.Bold(true)})
	if topic != "" {
		a.part(0, 0, a.width-1, 1).write(x+2, 0, formatted(topic, bar)...)
		if x+2+uniseg.StringWidth(topic) >= a.width {
			a.write(a.width-2, 0, span{"…", bar})
		}
	}
}

// drawBanner shows the most pressing problem, and returns the area that it took.
func drawBanner(a area, b *chat.Buffer) area {
	var text, hint string
	switch n, notices := b.Network, b.Network.Notices.List; {
	case n.Offline() != "":
		text, hint = "Offline: "+n.Offline(), " /reconnect"
	case len(notices) == 1:
		text, hint = notices[0].Text, " /dismiss"
	case len(notices) > 1:
		text, hint = notices[len(notices)-1].Text, fmt.Sprintf(" /notices (%d)", len(notices))
	case b.KickedBy != "":
		text, hint = b.KickedBy+" kicked you from this channel", " /join"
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
