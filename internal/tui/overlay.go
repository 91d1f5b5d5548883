package tui

import (
	"github.com/gdamore/tcell/v2"
)

// An overlay takes the keys until Esc closes it.
type overlay interface {
	draw(u *ui, whole area)
	key(u *ui, key *tcell.EventKey)
}

// scrollBy returns how many rows a key moves by.
func scrollBy(key *tcell.EventKey) int {
	const page = 10
	return map[tcell.Key]int{tcell.KeyUp: -1, tcell.KeyDown: 1, tcell.KeyPgUp: -page, tcell.KeyPgDn: page, tcell.KeyTab: 1, tcell.KeyBacktab: -1}[key.Key()]
}

// A page is scrolling text, which may ask for confirmation.
type page struct {
	title string
	text  []row
	// confirm, if set, is what Enter does.
	confirm func()
	top     int
}

func (p *page) draw(_ *ui, whole area) {
	width := min(whole.width-4, 76)
	var rows []row
	for _, r := range p.text {
		rows = append(rows, wrap(r, width)...)
	}
	title := p.title
	if len(rows)+2 > whole.height {
		title += " ↑↓"
	}
	whole.box(title, width, len(rows)).writeRows(0, rows, &p.top)
}

func (p *page) key(u *ui, key *tcell.EventKey) {
	p.top += scrollBy(key)
	if key.Key() == tcell.KeyEnter {
		u.overlay = nil
		if p.confirm != nil {
			p.confirm()
		}
	}
}
