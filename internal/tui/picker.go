package tui

import (
	"github.com/gdamore/tcell/v2"
	"github.com/sahilm/fuzzy"
)

// A choice is one row of a picker.
type choice struct {
	label  string
	choose func()
}

// A picker narrows a list as the user types.
type picker struct {
	title      string
	all, shown []choice
	filter     editor
	at         int
}

func newPicker(title string, choices []choice) *picker {
	return &picker{title: title, all: choices, shown: choices}
}

func (p *picker) draw(_ *ui, whole area) {
	const measured = 100 // labels, so that a long list costs no more to draw
	width := 40
	for _, c := range p.all[:min(len(p.all), measured)] {
		width = max(width, len(c.label))
	}
	a := whole.box(p.title, min(width, 110), min(len(p.all), 15)+1)
	p.filter.draw(a.part(a.write(0, 0, span{"› ", accent}), 0, a.width, 1), true, false)
	top := max(p.at-a.height+2, 0)
	for y, c := range p.shown[min(top, len(p.shown)):min(top+a.height, len(p.shown))] {
		style := normal
		if top+y == p.at {
			style = inverse
			a.part(0, y+1, a.width, 1).fill(' ', style)
		}
		a.write(0, y+1, span{shorten(c.label, a.width), style})
	}
}

func (p *picker) key(u *ui, key *tcell.EventKey) {
	switch by := scrollBy(key); {
	case by != 0:
		p.at = max(min(p.at+by, len(p.shown)-1), 0)
	case key.Key() == tcell.KeyEnter && len(p.shown) > 0:
		u.overlay = nil
		p.shown[p.at].choose()
	default:
		u.keys.edit(&p.filter, key)
		p.shown, p.at = p.all, 0
		if !p.filter.Empty() {
			p.shown = nil
			for _, match := range fuzzy.FindFrom(p.filter.String(), labels(p.all)) {
				p.shown = append(p.shown, p.all[match.Index])
			}
		}
	}
}

// labels lets choices be searched.
type labels []choice

func (l labels) String(i int) string { return l[i].label }
func (l labels) Len() int            { return len(l) }
