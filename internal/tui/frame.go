package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"example.com/sluice/engine"
)

// Side panels give way so that the conversation keeps at least this many columns.
const minConversation = 58

// layout is where things were in the last frame.
type layout struct {
	sidebar, timeline, roster, banner area
	// These give what is on each row of the sidebar and the timeline.
	shownBuffers []*buffer
	shownLines   []*line
}

func (u *ui) draw() {
	u.dirty, u.drawnAt = false, time.Now()
	u.redraw.stop()
	whole, b := u.canvas.begin(), u.current
	if u.view == b && b.anchor == nil && !u.unfocused {
		b.markRead()
	}

	main := u.placePanels(whole)
	u.drawTitle(main.part(0, 0, main.width, 1))
	top := 1 + u.drawBanner(main.part(0, 1, main.width, 1))
	u.timeline = main.part(0, top, main.width, main.height-top-2)
	u.drawSidebar()
	visible := u.drawMembers()
	u.drawTimeline()
	u.drawStatus(main.part(0, main.height-2, main.width, 1))
	input := main.part(0, main.height-1, main.width, 1)
	prompt := input.write(0, 0, span{shorten(b.network.nick, input.width/4), bold}, span{" › ", accent})
	u.editor.draw(input.part(prompt, 0, input.width, 1), u.overlay == nil, false)
	if u.overlay != nil {
		u.overlay.draw(u, whole)
	}
	u.canvas.show()
	u.noteVisible(visible)
}

// placePanels returns the room that the side panels leave. On a narrow screen they are hidden until asked for.
func (u *ui) placePanels(whole area) area {
	panel := func(width int, flipped bool) int {
		if fits := whole.width-width-1 >= minConversation; fits == flipped {
			return 0
		}
		return min(width, whole.width/2)
	}
	u.sidebar, u.roster = area{}, area{}
	if width := panel(min(max(whole.width/6, 16), 24), u.flipBuffers); width > 0 {
		u.sidebar = whole.part(0, 0, width, whole.height)
		whole.part(width, 0, 1, whole.height).fill('│', faint)
		whole = whole.part(width+1, 0, whole.width, whole.height)
	}
	if width := panel(min(max(whole.width/4, 20), 36), u.flipMembers); width > 0 && u.current.channel {
		u.roster = whole.part(whole.width-width, 0, width, whole.height)
		whole.part(whole.width-width-1, 0, 1, whole.height).fill('│', faint)
		whole = whole.part(0, 0, whole.width-width-1, whole.height)
	}
	return whole
}

func (u *ui) drawTitle(a area) {
	b := u.current
	topic := ask(b.network, func(core *engine.Core) string {
		if channel := core.State().Channel(b.name); channel != nil {
			return plain(channel.Topic().Text)
		}
		return ""
	})
	if !b.channel && b.name != "" {
		topic = displayName(b.network.profileOf(b.name))
	}
	a.fill(' ', inverse)
	x := a.write(1, 0, span{b.title(), inverse.Bold(true)})
	if topic != "" {
		a.write(x+2, 0, span{shorten(topic, a.width-x-3), inverse})
	}
}

// drawBanner shows what is amiss, and returns how many rows that took.
func (u *ui) drawBanner(a area) int {
	n := u.current.network
	var text, hint string
	switch {
	case n.trouble() != "":
		text, hint = "Offline: "+n.trouble(), " retrying"
	case len(n.notices) > 0:
		text, hint = n.notices[len(n.notices)-1].text, " /dismiss"
		if len(n.notices) > 1 {
			hint = fmt.Sprintf(" /notices (%d)", len(n.notices))
		}
	case u.current.channel && !u.current.joined:
		text, hint = "You are not in this channel", " /join"
	default:
		u.banner = area{}
		return 0
	}
	u.banner = a
	a.write(0, 0, span{"! " + shorten(text, a.width-len(hint)-2), alert})
	a.write(a.width-len(hint), 0, span{hint, faint})
	return 1
}

func (u *ui) drawStatus(a area) {
	b := u.view
	a.fill('─', faint)
	note := span{style: faint}
	switch typing := slices.Sorted(maps.Keys(b.typing)); {
	case u.flash != "":
		note = span{u.flash, bold}
	case b != u.current:
		note = span{"Search result: Esc returns", accent}
	case u.selected != nil:
		note = span{"Enter replies; /react, /redact; Esc", accent}
	case b.anchor != nil && len(b.unread) > 0:
		note = span{fmt.Sprintf("%d new below: Esc", len(b.unread)), accent}
	case b.anchor != nil:
		note = span{"More below: Esc", accent}
	case len(typing) == 1:
		note.text = typing[0] + " is typing…"
	case len(typing) > 1:
		note.text = strings.Join(typing, ", ") + " are typing…"
	}
	hint := span{" F1 help ", faint}
	if unread, mentions := u.unreadElsewhere(); u.sidebar.width == 0 && unread > 0 {
		hint = span{fmt.Sprintf(" %d unread, %d for you: Alt+A ", unread, mentions), bold}
	}
	if x := a.width - len(hint.text) - 1; note.text == "" || uniseg.StringWidth(note.text)+3 <= x {
		a.write(x, 0, hint)
	}
	if note.text != "" {
		a.write(1, 0, span{" " + shorten(note.text, a.width-4) + " ", note.style})
	}
}

func (u *ui) unreadElsewhere() (unread, mentions int) {
	for _, n := range u.networks {
		for _, b := range n.buffers {
			if b != u.current && !b.muted {
				unread, mentions = unread+len(b.unread), mentions+b.mentions()
			}
		}
	}
	return unread, mentions
}
