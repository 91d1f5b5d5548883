package tui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/chat"
)

// A tablePage is the overlay that shows a [chat.Table], narrowed as the user types.
type tablePage struct {
	table *chat.Table
	// verb says what Enter does, and act does it to the key of a row.
	verb string
	act  func(key string)
	// confirms is set if Enter must ask first, and asking is the key that it is asking about.
	confirms bool
	asking   string

	filter      editor
	top, height int
}

func (p *tablePage) draw(_ *ui, whole area) {
	const chrome = 3 // the filter, the headings and the hint
	t := p.table
	count := t.Len()
	p.height = max(p.height, min(count, whole.height-chrome-4), 3) // it never shrinks, so that it keeps still under the filter
	a := whole.box(t.Title, min(whole.width-6, 150), p.height+chrome)
	rows := a.height - chrome
	p.top = max(min(max(p.top, t.Cursor()-rows+1), t.Cursor(), count-rows), 0)

	progress := span{fmt.Sprintf(" %d of %d", min(t.Cursor()+1, count), count), faint}
	if t.Loading {
		progress.text += ", loading…"
	}
	left := a.write(0, 0, span{"› ", accent})
	p.filter.draw(a.part(left, 0, a.width-left-progress.width(), 1), true, false)
	a.write(a.width-progress.width(), 0, progress)

	p.drawRow(a, 1, p.headings(), bold)
	for y := range min(rows, count-p.top) {
		style := normal
		if p.top+y == t.Cursor() {
			style = inverse
			a.part(0, y+2, a.width, 1).fill(' ', style)
		}
		p.drawRow(a, y+2, t.At(p.top+y).Cells, style)
	}
	if count == 0 && !t.Loading && t.Err == nil {
		a.write(0, 2, span{"Nothing to show", faint})
	}
	a.write(0, a.height-1, p.hint())
}

func (p *tablePage) headings() (titles []string) {
	for i, column := range p.table.Columns {
		switch {
		case i != p.table.SortedBy:
		case column.Numeric != p.table.Reversed:
			column.Title += "↓"
		default:
			column.Title += "↑"
		}
		titles = append(titles, column.Title)
	}
	return titles
}

func (p *tablePage) drawRow(a area, y int, cells []string, style tcell.Style) {
	shares := 0
	for _, column := range p.table.Columns {
		shares += column.Share
	}
	x := 0
	for i, column := range p.table.Columns {
		width := (a.width + 1) * column.Share / shares
		if cells[i] != "" {
			a.write(x, y, span{shorten(cells[i], width-1), style})
		}
		x += width
	}
}

func (p *tablePage) hint() span {
	switch {
	case p.asking != "":
		return span{"Press y to " + p.verb + " " + p.asking, alert}
	case p.table.Err != nil:
		return span{p.table.Err.Error(), alert}
	default:
		return span{"Enter " + p.verb + "  Tab sort  Shift+Tab reverse  Esc close", accent}
	}
}

func (p *tablePage) key(u *ui, key *tcell.EventKey) {
	t := p.table
	switch by := scrollBy(key); {
	case p.asking != "":
		if key.Key() == tcell.KeyRune && key.Rune() == 'y' {
			p.act(p.asking)
		}
		p.asking = ""
	case key.Key() == tcell.KeyTab:
		t.Sort((t.SortedBy+1)%len(t.Columns), false)
	case key.Key() == tcell.KeyBacktab:
		t.Sort(t.SortedBy, !t.Reversed)
	case by != 0:
		t.Move(by)
	case key.Key() != tcell.KeyEnter:
		u.keys.edit(&p.filter, key)
		t.Filter(p.filter.String())
	case t.Selected() == nil:
	case p.confirms:
		p.asking = t.Selected().Key
	default:
		p.act(t.Selected().Key)
	}
}
