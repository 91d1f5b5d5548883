package tui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// A field is one labelled input of a form.
type field struct {
	label, hint string
	hidden      bool
	editor
}

func (f *field) value() string { return strings.TrimSpace(f.String()) }

// A form asks for several values. It stays open until submit closes it.
type form struct {
	title  string
	fields []*field
	at     int
	submit func()
	err    error
}

func (f *form) draw(_ *ui, whole area) {
	const labelWidth = 10
	width := min(whole.width-4, 60)
	keys := "Enter: next field, and save after the last. Esc: cancel."
	if len(f.fields) == 1 {
		keys = "Enter: go. Esc: cancel."
	}
	foot := wrap(row{{keys, faint}}, width)
	if f.err != nil {
		foot = wrap(row{{f.err.Error(), alert}}, width)
	}
	a := whole.box(f.title, width, len(f.fields)+1+len(foot))
	for y, field := range f.fields {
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
		f.submit()
	}
}

// focus moves to a field, which it adds if the form lacks it.
func (f *form) focus(wanted *field) {
	if !slices.Contains(f.fields, wanted) {
		f.fields = append(f.fields, wanted)
	}
	f.at = slices.Index(f.fields, wanted)
}
