package tui

import (
	"maps"
	"slices"

	"example.com/sluice/internal/chat"
)

// A scrollPosition is the line at the bottom of the screen, and how many of its rows are below the edge.
type scrollPosition struct {
	// anchor is nil while the screen follows the newest line.
	anchor *chat.Line
	skip   int
}

// A timeline scrolls through the lines of one buffer, of which one may be selected.
type timeline struct {
	area
	scrollPosition
	// buffer is the open buffer, or if inResult is set, the context of a search result.
	buffer   *chat.Buffer
	inResult bool
	selected *chat.Line
	// shown has the line on each row.
	shown []*chat.Line
	// saved has the positions of the other buffers.
	saved   map[*chat.Buffer]scrollPosition
	avatars *avatars
}

func selectable(l *chat.Line) bool { return l != nil && l.IsMessage() && l.ID != "" }

// open shows b where the user left it, and forgets the positions of buffers that are no longer listed.
func (t *timeline) open(b *chat.Buffer, listed []*chat.Buffer) {
	if t.anchor != nil {
		t.saved[t.buffer] = t.scrollPosition
	}
	t.buffer, t.inResult, t.scrollPosition, t.selected = b, false, t.saved[b], nil
	maps.DeleteFunc(t.saved, func(other *chat.Buffer, _ scrollPosition) bool { return other == b || !slices.Contains(listed, other) })
}

func (t *timeline) showEnd(b *chat.Buffer) {
	t.buffer, t.inResult, t.scrollPosition, t.selected = b, false, scrollPosition{}, nil
}

// showResult shows a search result in the middle of the screen, selected.
func (t *timeline) showResult(r chat.Result) {
	var context *chat.Buffer
	context = r.Open(func(l *chat.Line) {
		if t.buffer == context {
			t.selected, t.anchor = l, l
			t.scroll(t.height / 2)
		}
	})
	t.showEnd(context)
	t.inResult = true
}

func (t *timeline) rows(i int) []row { return lineRows(t.buffer, i, t.width, t.selected, t.avatars) }

// bottom returns the index of the lowest line on screen.
func (t *timeline) bottom() int {
	if t.anchor != nil {
		if i := t.buffer.Lines.Index(t.anchor); i >= 0 {
			return i
		}
	}
	t.scrollPosition = scrollPosition{}
	return t.buffer.Lines.Len() - 1
}

// draw works upwards from the bottom, so that only the lines on screen are laid out.
func (t *timeline) draw(a area) {
	t.area, t.shown = a, make([]*chat.Line, a.height)
	bottom := t.bottom()
	i, y := bottom, a.height+t.skip
	for ; i >= 0 && y > 0; i-- {
		for _, r := range slices.Backward(t.rows(i)) {
			y--
			if y >= 0 && y < a.height {
				a.write(0, y, r...)
				t.shown[y] = t.buffer.Lines.At(i)
			}
		}
	}
	t.buffer.History.Showing(i+1, bottom)
	if t.buffer.History.Loading && y > 0 {
		a.write(gutter, y-1, span{"Loading…", faint})
	}
}

// scroll moves the view by rows, towards the newest if they are positive.
func (t *timeline) scroll(rows int) {
	lines := &t.buffer.Lines
	if lines.Len() == 0 {
		return
	}
	height := func(i int) int { return len(t.rows(i)) }
	i := t.bottom()
	skip := t.skip - rows
	for ; i > 0; i-- {
		passed := height(i)
		if skip < passed {
			break
		}
		skip -= passed
	}
	// It stops where the first line is at the top.
	above := -skip
	for j := i; j >= 0 && above < t.height; j-- {
		above += height(j)
	}
	skip -= max(t.height-above, 0)
	for skip < 0 && i < lines.Len()-1 {
		i++
		skip += height(i)
	}
	t.anchor, t.skip = lines.At(i), max(skip, 0)
	if i == lines.Len()-1 && skip <= 0 && !t.inResult {
		t.anchor = nil
	}
}

// moveSelection selects the next message up or down, for a reply or a reaction.
func (t *timeline) moveSelection(step int) {
	lines := &t.buffer.Lines
	i := t.bottom()
	if t.selected != nil {
		i = lines.Index(t.selected) + step
	}
	for i >= 0 && i < lines.Len() && !selectable(lines.At(i)) {
		i += step
	}
	switch {
	case i >= lines.Len():
		t.selected = nil
	case i >= 0:
		t.selected = lines.At(i)
		if !slices.Contains(t.shown, t.selected) {
			t.anchor, t.skip = t.selected, 0
			t.scroll(0)
		}
	}
}
