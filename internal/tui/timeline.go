package tui

import (
	"cmp"
	"maps"
	"slices"

	"example.com/sluice/internal/chat"
)

const (
	// minAligned is the narrowest conversation that is aligned by default.
	minAligned = 50
	// The column of names fits them, within these bounds, unless the user has set its width.
	minNameColumn = 8
	maxNameColumn = 30
	// maxNamelessRows is how far down the screen a message can be the first whole one.
	maxNamelessRows = 8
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
	// selected is the message to act on. marked is the one that a search or a mention has led to.
	selected, marked *chat.Line
	format           lineFormat
	// nameWidth is that of the widest name that the buffer has shown. It only grows, so that the text keeps still.
	nameWidth int
	// shown has the line on each row.
	shown []*chat.Line
	// saved has the positions of the other buffers.
	saved   map[*chat.Buffer]scrollPosition
	avatars *avatars
}

func selectable(l *chat.Line) bool { return l != nil && l.HasSpeaker() && l.Delivery == chat.Delivered }

// open shows b where the user left it, and forgets the positions of buffers that are no longer listed.
func (t *timeline) open(b *chat.Buffer, listed []*chat.Buffer) {
	if t.anchor != nil {
		t.saved[t.buffer] = t.scrollPosition
	}
	t.showEnd(b)
	t.scrollPosition, t.nameWidth = t.saved[b], 0
	maps.DeleteFunc(t.saved, func(other *chat.Buffer, _ scrollPosition) bool { return other == b || !slices.Contains(listed, other) })
}

func (t *timeline) showEnd(b *chat.Buffer) {
	t.buffer, t.inResult, t.scrollPosition, t.selected, t.marked = b, false, scrollPosition{}, nil, nil
}

// showResult marks a search result or a mention, in the middle of the screen.
func (t *timeline) showResult(r chat.Result) {
	r.Open(func(context *chat.Buffer, l *chat.Line) {
		switch {
		case l == nil:
			t.showEnd(context)
			t.inResult = true
		case t.buffer == context:
			t.marked, t.scrollPosition = l, scrollPosition{anchor: l}
			t.scroll(t.height / 2)
		}
	})
}

func (t *timeline) aligned() bool {
	return t.format.layout == alignedLayout || t.format.layout == autoLayout && t.width >= minAligned
}

func (t *timeline) toggleLayout() {
	if t.aligned() {
		t.format.layout = compactLayout
	} else {
		t.format.layout = alignedLayout
	}
}

func (t *timeline) renderer() *lineRenderer {
	r := &lineRenderer{lineFormat: &t.format, buffer: t.buffer, avatars: t.avatars, width: t.width, highlighted: cmp.Or(t.selected, t.marked)}
	if t.aligned() {
		fitted := max(min(t.nameWidth, max((t.width-32)/2, t.width/5), maxNameColumn), minNameColumn)
		r.nameColumn = max(min(cmp.Or(t.format.nameWidth, fitted), t.width/2), 1)
	}
	return r
}

// fitNames widens the column of names for the messages that may be on screen.
func (t *timeline) fitNames(bottom int) {
	for i := bottom; i >= max(bottom-t.height, 0); i-- {
		if l := t.buffer.Lines.At(i); l.HasSpeaker() {
			t.nameWidth = max(t.nameWidth, fullName(l.Nick, l.Buffer.Network.Profiles.Of(l.Nick), maxNameColumn, normal).width())
		}
	}
}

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
	t.fitNames(bottom)
	i, y, renderer := bottom, a.height+t.skip, t.renderer()
	for first := t.buffer.Lines.First(); i >= first && y > 0; i-- {
		rows := renderer.rows(i, false)
		// A run that began above the screen is named again on its first whole message.
		if top := y - len(rows); top >= 0 && len(rows) > 0 && (top == 0 || top < maxNamelessRows && i > 0 && len(renderer.rows(i-1, false)) > top) {
			rows = renderer.rows(i, true)
		}
		for _, r := range slices.Backward(rows) {
			y--
			if y >= 0 && y < a.height {
				a.write(0, y, r...)
				t.shown[y] = t.buffer.Lines.At(i)
			}
		}
	}
	t.buffer.History.Showing(i+1, bottom)
	if t.buffer.History.Loading && y > 0 {
		a.write(t.format.timeWidth+1, y-1, span{"Loading…", faint})
	}
}

// scroll moves the view by rows, towards the newest if they are positive.
func (t *timeline) scroll(rows int) {
	lines := &t.buffer.Lines
	if rows <= 0 || t.anchor != nil {
		lines.Unclear()
	}
	if lines.Len() == 0 {
		return
	}
	renderer := t.renderer()
	height := func(i int) int { return len(renderer.rows(i, false)) }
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

// takeSelected returns the selected message and deselects it. Without one, it returns the last that fits, or nil.
func (t *timeline) takeSelected(fits func(*chat.Line) bool) *chat.Line {
	l := cmp.Or(t.selected, t.marked)
	t.selected = nil
	if l == nil {
		l = t.buffer.Lines.Last(func(l *chat.Line) bool { return selectable(l) && fits(l) })
	}
	return l
}

// moveSelection selects the next message up or down, for a reply or a reaction.
func (t *timeline) moveSelection(step int) {
	lines := &t.buffer.Lines
	i := t.bottom()
	if t.selected != nil {
		i = lines.Index(t.selected) + step
	} else if t.marked != nil {
		i, t.marked = lines.Index(t.marked), nil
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
