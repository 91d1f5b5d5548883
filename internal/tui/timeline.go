package tui

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/metadata"
)

// gutter is the width of a line's time, and of the indent of its further rows.
const gutter = len("15:04 ")

// maxName bounds how much of a row a display name can take.
const maxName = 24

func displayName(profile metadata.Profile) string {
	return strings.Join(strings.Fields(plain(profile.Get(metadata.DisplayName))), " ")
}

// signature returns who someone is in at most width cells. The nick comes first
// and whole, so that no display name can stand in its place or push it out.
func signature(nick string, profile metadata.Profile, width int, style tcell.Style) row {
	spans := row{{nick, style}}
	if name, room := displayName(profile), width-uniseg.StringWidth(nick)-3; name != "" && name != nick && room >= 3 {
		spans = append(spans, span{" (" + shorten(brackets.Replace(name), min(room, maxName)) + ")", style.Bold(false)})
	}
	return spans
}

// brackets keeps a display name from closing its own.
var brackets = strings.NewReplacer("(", "[", ")", "]")

// rows returns the line at index i as it is shown at that width, with any rules above it.
func (u *ui) rows(b *buffer, i, width int) (rows []row) {
	l := b.lines[i]
	if i == 0 || !sameDay(l.time, b.lines[i-1].time) {
		rows = append(rows, rule(l.time.Local().Format("Monday 2 January 2006"), width, faint))
	}
	if l == b.rule {
		rows = append(rows, rule("new", width, alert.Bold(false)))
	}
	stamp, indent := span{l.time.Local().Format("15:04"), faint}, span{strings.Repeat(" ", gutter), normal}
	if l == u.selected {
		stamp.style = inverse
	}
	edge := span{" ", normal}
	if l.mention {
		edge = span{"▌", alert}
	}
	if l.replyTo != "" {
		rows = append(rows, row{indent, {"╭ " + shorten(b.quote(l.replyTo), width-gutter-2), faint}})
	}
	for j, r := range wrap(u.body(b, l, width-gutter), width-gutter) {
		if j > 0 {
			stamp = span{indent.text[1:], normal}
		}
		rows = append(rows, append(row{stamp, edge}, r...))
	}
	if len(l.reactions) > 0 {
		rows = append(rows, row{indent, {"╰ " + reactionsOf(l), faint}})
	}
	return rows
}

func rule(label string, width int, style tcell.Style) row {
	left := max(width-len(label)-2, 0) / 2
	return row{{strings.Repeat("─", left) + " " + label + " " + strings.Repeat("─", left+1), style}}
}

func (b *buffer) quote(id string) string {
	switch l := b.byID[id]; {
	case l == nil:
		return "an earlier message"
	case l.redacted:
		return "a deleted message"
	default:
		return l.nick + ": " + plain(l.text)
	}
}

func reactionsOf(l *line) string {
	var order []string
	counts := map[string]int{}
	for _, r := range l.reactions {
		counts[r.text]++
		if counts[r.text] == 1 {
			order = append(order, r.text)
		}
	}
	for i, text := range order {
		order[i] = shorten(text, 12) + " " + strconv.Itoa(counts[text])
	}
	return strings.Join(order, "  ")
}

func (u *ui) body(b *buffer, l *line, width int) row {
	switch l.kind {
	case movementLine:
		return row{{movementsOf(l), faint}}
	case infoLine:
		return formatted(l.text, faint)
	case errorLine:
		return row{{"! " + l.text, alert}}
	case chatLine, actionLine, noticeLine:
	}
	profile := b.network.profileOf(l.nick)
	spans := append(u.chip(l.nick, profile), signature(l.nick, profile, width*2/3, bold.Foreground(colourOf(l.nick)))...)
	style := normal.Italic(l.kind == actionLine)
	joint := [...]string{chatLine: ": ", actionLine: " ", noticeLine: " — "}[l.kind]
	spans = append(spans, span{joint, faint})
	switch {
	case l.redacted:
		return append(spans, span{"deleted", faint.Italic(true)})
	case l.failure != "":
		return append(append(spans, formatted(l.text, style)...), span{" ✗ " + l.failure, alert})
	case l.pending:
		return append(append(spans, formatted(l.text, faint)...), span{" (sending…)", faint})
	default:
		return append(spans, formatted(l.text, style)...)
	}
}

func movementsOf(l *line) string {
	var clauses []string
	for _, verb := range slices.Sorted(maps.Keys(l.movements)) {
		t := l.movements[verb]
		who := strings.Join(t.names, ", ")
		if more := t.count - len(t.names); more > 0 {
			who += fmt.Sprintf(" and %d more", more)
		}
		clauses = append(clauses, who+" "+verb)
	}
	return strings.Join(clauses, "; ")
}

// bottom returns the index of the lowest line on screen.
func (b *buffer) bottom() int {
	if b.anchor != nil {
		if i := b.index(b.anchor); i >= 0 {
			return i
		}
	}
	b.anchor, b.skip = nil, 0
	return len(b.lines) - 1
}

// drawTimeline works upwards from the bottom, so that it costs the screen and not the buffer.
func (u *ui) drawTimeline() {
	a, b := u.timeline, u.view
	u.shownLines = make([]*line, a.height)
	i := b.bottom()
	if len(b.lines)-i < pageSize/4 {
		b.fetchLater()
	}
	y := a.height + b.skip
	for ; i >= 0 && y > 0; i-- {
		for _, r := range slices.Backward(u.rows(b, i, a.width)) {
			y--
			if y >= 0 && y < a.height {
				a.write(0, y, r...)
				u.shownLines[y] = b.lines[i]
			}
		}
	}
	if i < pageSize/4 {
		b.fetchEarlier()
	}
	if b.loading && y > 0 {
		a.write(gutter, y-1, span{"Loading…", faint})
	}
}

// scroll moves the view by rows, towards the newest if they are positive.
func (u *ui) scroll(rows int) {
	b, a := u.view, u.timeline
	if len(b.lines) == 0 {
		return
	}
	height := func(i int) int { return len(u.rows(b, i, a.width)) }
	i := b.bottom()
	skip := b.skip - rows
	for ; i > 0; i-- {
		passed := height(i)
		if skip < passed {
			break
		}
		skip -= passed
	}
	// It stops where the first line is at the top.
	above := -skip
	for j := i; j >= 0 && above < a.height; j-- {
		above += height(j)
	}
	skip -= max(a.height-above, 0)
	for skip < 0 && i < len(b.lines)-1 {
		i++
		skip += height(i)
	}
	b.anchor, b.skip = b.lines[i], max(skip, 0)
	if i == len(b.lines)-1 && skip <= 0 && b == u.current {
		b.anchor = nil
	}
}

// moveSelection selects the next message up or down, for a reply or a reaction.
func (u *ui) moveSelection(step int) {
	b := u.view
	i := b.bottom()
	if u.selected != nil {
		i = b.index(u.selected) + step
	}
	for i >= 0 && i < len(b.lines) && (!b.lines[i].isTalk() || b.lines[i].id == "") {
		i += step
	}
	switch {
	case i >= len(b.lines):
		u.selected = nil
	case i >= 0:
		u.selected = b.lines[i]
		if !slices.Contains(u.shownLines, u.selected) {
			b.anchor, b.skip = u.selected, 0
			u.scroll(0)
		}
	}
}
