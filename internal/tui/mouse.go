package tui

import (
	"github.com/gdamore/tcell/v2"
)

const wheelRows = 3

func handleMouse(u *ui, e *tcell.EventMouse) {
	x, y := e.Position()
	rows := map[tcell.ButtonMask]int{tcell.WheelUp: -wheelRows, tcell.WheelDown: wheelRows}[e.Buttons()]
	switch {
	case rows == 0 && e.Buttons() == tcell.ButtonPrimary && u.overlay == nil:
		click(u, x, y)
	case rows == 0:
	case u.overlay != nil && rows < 0:
		u.overlay.key(u, tcell.NewEventKey(tcell.KeyUp, 0, tcell.ModNone))
	case u.overlay != nil:
		u.overlay.key(u, tcell.NewEventKey(tcell.KeyDown, 0, tcell.ModNone))
	case u.members.holds(x, y):
		u.members.scroll(u.chat, rows)
	case u.sidebar.holds(x, y):
		u.chat.Step(rows / wheelRows)
	default:
		u.timeline.scroll(rows)
	}
}

func click(u *ui, x, y int) {
	switch t := &u.timeline; {
	case u.sidebar.holds(x, y) && y < len(u.sidebar.shown):
		u.chat.Open(u.sidebar.shown[y])
	case u.members.holds(x, y) && y > 0 && y <= len(u.members.shown):
		showProfile(u, u.network(), u.members.shown[y-1])
	case u.layout.banner.holds(x, y):
		pickNotice(u)
	case t.holds(x, y):
		if l := t.shown[y-t.y]; l != nil && t.buffer.IsMentions() {
			t.showResult(u.chat.Mentions.Result(l))
		} else if l != t.selected && selectable(l) {
			t.selected = l
		} else {
			t.selected = nil
		}
	}
}
