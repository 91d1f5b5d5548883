package tui

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/sahilm/fuzzy"

	"example.com/sluice/engine"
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

// writeRows draws rows from the one at top, which it brings within bounds.
func (a area) writeRows(x int, rows []row, top *int) {
	*top = max(min(*top, len(rows)-a.height), 0)
	for y, r := range rows[*top:] {
		a.write(x, y, r...)
	}
}

// A page is text to read, and perhaps to agree to.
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
	if p.top += scrollBy(key); key.Key() == tcell.KeyEnter {
		if u.overlay = nil; p.confirm != nil {
			p.confirm()
		}
	}
}

type choice struct {
	label string
	take  func()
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
	width := 40
	for _, c := range p.all[:min(len(p.all), pageSize)] {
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
		p.shown[p.at].take()
	default:
		p.filter.key(key)
		if p.shown, p.at = p.all, 0; !p.filter.empty() {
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

func (u *ui) switchBuffer() {
	all := u.listed()
	slices.SortStableFunc(all, func(a, b *buffer) int { return min(b.mentions(), 1) - min(a.mentions(), 1) })
	var choices []choice
	for _, b := range all {
		label := b.title()
		if b.name != "" {
			label += "  " + b.network.name
		}
		if len(b.unread) > 0 {
			label += fmt.Sprintf("  (%d)", len(b.unread))
		}
		choices = append(choices, choice{label, func() { u.open(b) }})
	}
	u.overlay = newPicker("Go to", choices)
}

func (u *ui) pickMember() {
	n := u.current.network
	var choices []choice
	members := u.current.sortedMembers()
	n.client.Do(func(core *engine.Core) {
		for _, m := range members {
			choices = append(choices, choice{m.nick + "  " + displayName(profileIn(core, m.nick)), func() { n.showCard(m.nick) }})
		}
	})
	if len(choices) > 0 {
		u.overlay = newPicker("Whose profile?", choices)
	} else if u.current.name != "" && !u.current.channel {
		n.showCard(u.current.name)
	}
}

type field struct {
	label, hint string
	hidden      bool
	editor
}

// A form asks for several values. It stays open until submit closes it.
type form struct {
	title  string
	fields []field
	at     int
	submit func(values []string)
	err    error
}

func (f *form) draw(_ *ui, whole area) {
	const labelWidth = 10
	width := min(whole.width-4, 60)
	foot := wrap(row{{"Enter goes on, and at the end adds it. Esc cancels.", faint}}, width)
	if f.err != nil {
		foot = wrap(row{{f.err.Error(), alert}}, width)
	}
	a := whole.box(f.title, width, len(f.fields)+1+len(foot))
	for y := range f.fields {
		field := &f.fields[y]
		if a.write(0, y, span{field.label, bold}); field.empty() {
			a.write(labelWidth, y, span{field.hint, faint})
		}
		field.draw(a.part(labelWidth, y, a.width, 1), y == f.at, field.hidden)
	}
	a.part(0, len(f.fields)+1, a.width, a.height).writeRows(0, foot, new(int))
}

func (f *form) key(_ *ui, key *tcell.EventKey) {
	switch by := scrollBy(key); {
	case by != 0:
		f.at = max(min(f.at+by, len(f.fields)-1), 0)
	case key.Key() != tcell.KeyEnter:
		f.fields[f.at].key(key)
	case f.at < len(f.fields)-1:
		f.at++
	default:
		values := make([]string, len(f.fields))
		for i := range f.fields {
			values[i] = f.fields[i].String()
		}
		f.submit(values)
	}
}
