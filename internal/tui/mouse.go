package tui

import (
	"github.com/gdamore/tcell/v2"
)

const wheelRows = 3

func (u *ui) mouse(e *tcell.EventMouse) {
	x, y := e.Position()
	rows := map[tcell.ButtonMask]int{tcell.WheelUp: -wheelRows, tcell.WheelDown: wheelRows}[e.Buttons()]
	switch {
	case rows == 0 && e.Buttons() == tcell.ButtonPrimary && u.overlay == nil:
		u.click(x, y)
	case rows == 0:
	case u.overlay != nil && rows < 0:
		u.overlay.key(u, tcell.NewEventKey(tcell.KeyUp, 0, tcell.ModNone))
	case u.overlay != nil:
		u.overlay.key(u, tcell.NewEventKey(tcell.KeyDown, 0, tcell.ModNone))
	case u.roster.holds(x, y):
		u.scrollMembers(rows)
	case u.sidebar.holds(x, y):
		u.step(rows / wheelRows)
	default:
		u.scroll(rows)
	}
}

func (u *ui) click(x, y int) {
	b := u.current
	switch row := b.members.top + y - 1; {
	case u.sidebar.holds(x, y) && y < len(u.shownBuffers):
		u.open(u.shownBuffers[y])
	case u.roster.holds(x, y) && y > 0 && row < len(b.members.sorted):
		b.network.showCard(b.members.sorted[row].nick)
	case u.banner.holds(x, y):
		b.network.listNotices()
	case u.timeline.holds(x, y):
		if l := u.shownLines[y-u.timeline.y]; l == u.selected || l == nil || !l.isTalk() || l.id == "" {
			u.selected = nil
		} else {
			u.selected = l
		}
	}
}
