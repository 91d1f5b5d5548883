package tui

import (
	"github.com/gdamore/tcell/v2"
)

// A field is one labelled input of a form.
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
	foot := wrap(row{{"Enter: next field, and save after the last. Esc: cancel.", faint}}, width)
	if f.err != nil {
		foot = wrap(row{{f.err.Error(), alert}}, width)
	}
	a := whole.box(f.title, width, len(f.fields)+1+len(foot))
	for y := range f.fields {
		field := &f.fields[y]
		a.write(0, y, span{field.label, bold})
		if field.Empty() {
			a.write(labelWidth, y, span{field.hint, faint})
		}
		field.draw(a.part(labelWidth, y, a.width, 1), y == f.at, field.hidden)
	}
	a.part(0, len(f.fields)+1, a.width, a.height).writeRows(0, foot, new(int))
}

func (f *form) key(u *ui, key *tcell.EventKey) {
	switch by := scrollBy(key); {
	case by != 0:
		f.at = max(min(f.at+by, len(f.fields)-1), 0)
	case key.Key() != tcell.KeyEnter:
		u.keys.edit(&f.fields[f.at].editor, key)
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
