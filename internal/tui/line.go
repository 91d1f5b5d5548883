package tui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
	"github.com/ncruces/go-strftime"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
)

// runPause is the longest pause in a run of messages that has the name only once.
const runPause = 5 * time.Minute

// A lineRenderer turns the lines of a buffer into rows.
type lineRenderer struct {
	*lineFormat
	buffer  *chat.Buffer
	avatars *avatars
	width   int
	// nameColumn is the width of the column of names. It is zero in the compact layout.
	nameColumn  int
	highlighted *chat.Line
}

// rows returns the line at index i as it is shown, with any dividers above it.
// With named set, it has its sender's name even if it continues a run.
func (r *lineRenderer) rows(i int, named bool) (rows []row) {
	l := r.buffer.Lines.At(i)
	if r.hidden(i) {
		return nil
	}
	previous := r.shownBefore(i)
	if previous == nil || !l.SameDay(previous) {
		rows = append(rows, divider(l.Time.Local().Format("Monday 2 January 2006"), r.width, faint))
	}
	if l == r.buffer.Unread.First {
		rows = append(rows, divider("new", r.width, alert.Bold(false)))
	}
	margin, edge := span{strings.Repeat(" ", r.timeWidth), normal}, span{" ", normal}
	if l.Mention {
		edge = span{"▌", alert}
	}
	// Each row but the first starts with indent.
	indent := row{margin, edge}
	if r.nameColumn > 0 {
		indent = append(indent, span{strings.Repeat(" ", r.nameColumn+r.avatars.iconWidth()) + " │ ", faint})
	}
	textWidth := r.width - indent.width()
	addIndented := func(spans ...span) { rows = append(rows, slices.Concat(indent, spans)) }

	start := row{{padded(strftime.Format(r.time, l.Time.Local()), r.timeWidth), faint}, edge}
	if l == r.highlighted {
		start[0].style, start[1] = inverse, span{"▶", accent}
	}
	named = named || len(rows) > 0 || !continuesRun(l, previous)
	if l.ReplyTo != "" && !l.Redacted {
		addIndented(span{"╭ " + shorten(quoted(l.Buffer.Lines.ByID(l.ReplyTo)), textWidth-2), faint})
	}
	body := r.body(i)
	switch {
	case r.nameColumn == 0:
		body = append(r.inlineName(l, textWidth), body...)
	case l.HasSpeaker() && uniseg.StringWidth(l.Nick) > r.nameColumn:
		// A nick is never cut, so a long one has a row to itself.
		rows = append(rows, append(start, r.inlineName(l, r.width)...))
		start = slices.Clip(indent)
	default:
		start = append(start, r.nameCell(l, named)...)
	}
	for j, text := range wrap(body, textWidth) {
		if j == 0 {
			rows = append(rows, append(start, text...))
		} else {
			addIndented(text...)
		}
	}
	if len(l.Reactions) > 0 {
		addIndented(span{"╰ " + reactionsOf(l), faint})
	}
	return rows
}

func (r *lineRenderer) hidden(i int) bool {
	return r.hideJoins && r.buffer.Lines.At(i).Kind == chat.Membership && r.buffer.Lines.SpeakersSummary(i) == ""
}

func (r *lineRenderer) shownBefore(i int) *chat.Line {
	for i--; i >= 0; i-- {
		if !r.hidden(i) {
			return r.buffer.Lines.At(i)
		}
	}
	return nil
}

func continuesRun(l, previous *chat.Line) bool {
	return previous != nil && previous.HasSpeaker() && l.Kind == chat.Privmsg && previous.Kind == chat.Privmsg && l.ReplyTo == "" &&
		l.Nick == previous.Nick && l.Buffer == previous.Buffer && l.Time.Sub(previous.Time) <= runPause
}

// nameCell returns the column of names, the avatar and the rule before the text.
func (r *lineRenderer) nameCell(l *chat.Line, named bool) row {
	name, icon := row(nil), row{{strings.Repeat(" ", r.avatars.iconWidth()), normal}}
	rule := span{" │ ", faint}
	switch {
	case !l.HasSpeaker():
		name = row{marker(l)}
	case named:
		profile := l.Buffer.Network.Profiles.Of(l.Nick)
		name, icon = fullName(l.Nick, profile, r.nameColumn, nameStyle(l.Nick)), r.avatars.icon(l.Nick, profile)
		rule.text = [...]string{chat.Privmsg: " │ ", chat.Action: " * ", chat.NoticeMessage: " » "}[l.Kind]
	}
	return slices.Concat(icon, row{{strings.Repeat(" ", max(r.nameColumn-name.width(), 0)), normal}}, name, row{rule})
}

// inlineName returns what goes before the text in the compact layout.
func (r *lineRenderer) inlineName(l *chat.Line, width int) row {
	if !l.HasSpeaker() {
		return row{marker(l), {" ", normal}}
	}
	profile := l.Buffer.Network.Profiles.Of(l.Nick)
	spans := append(r.avatars.icon(l.Nick, profile), fullName(l.Nick, profile, width*2/3, nameStyle(l.Nick))...)
	return append(spans, span{[...]string{chat.Privmsg: ": ", chat.Action: " ", chat.NoticeMessage: " — "}[l.Kind], faint})
}

// marker stands in place of a name on a line that nobody said. No nick can look like it.
func marker(l *chat.Line) span {
	if l.Kind == chat.Error {
		return span{"!", alert}
	}
	return span{"·", faint}
}

func divider(label string, width int, style tcell.Style) row {
	left := max(width-len(label)-2, 0) / 2
	return row{{strings.Repeat("─", left) + " " + label + " " + strings.Repeat("─", left+1), style}}
}

// quoted describes the message that a reply answers, which is nil if it is not loaded.
func quoted(l *chat.Line) string {
	switch {
	case l == nil:
		return "an earlier message"
	case l.Redacted:
		return "a deleted message"
	default:
		return l.Nick + ": " + ircfmt.Strip(l.Text)
	}
}

func reactionsOf(l *chat.Line) string {
	var order []string
	counts := map[string]int{}
	for _, r := range l.Reactions {
		counts[r.Text]++
		if counts[r.Text] == 1 {
			order = append(order, r.Text)
		}
	}
	for i, text := range order {
		order[i] = shorten(text, 12) + " " + strconv.Itoa(counts[text])
	}
	return strings.Join(order, "  ")
}

func (r *lineRenderer) body(i int) (spans row) {
	l := r.buffer.Lines.At(i)
	if r.buffer.IsMentions() {
		spans = row{{l.Buffer.Network.Name + "/" + l.Buffer.Name + " ", accent}}
	}
	style, note := normal.Italic(l.Kind == chat.Action), span{}
	switch {
	case l.Kind == chat.Membership && r.hideJoins:
		return row{{r.buffer.Lines.SpeakersSummary(i), faint}}
	case l.Kind == chat.Membership:
		return formatted(l.Summary(), faint)
	case l.Kind == chat.Error:
		return row{{l.Text, alert}}
	case l.Redacted:
		return append(spans, span{"A message from " + l.Nick + " was deleted", faint.Italic(true)})
	case l.Kind == chat.Info:
		style = faint
	case l.Delivery == chat.Failed:
		note = span{" ✗ " + l.Failure, alert}
	case l.Delivery == chat.Delayed:
		style, note = faint, span{" (the server asked you to slow down; retrying…)", faint}
	case l.Delivery == chat.Sending:
		style, note = faint, span{" (sending…)", faint}
	}
	return append(append(spans, formatted(l.Text, style)...), note)
}
