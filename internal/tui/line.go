package tui

import (
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
	"example.com/sluice/metadata"
)

// gutter is the width of a line's time, and of the indent of its further rows.
const gutter = len("15:04 ")

// maxName bounds how much of a row a display name can take.
const maxName = 24

// fullName returns who someone is in at most width cells. The nick comes first
// and whole, so that no display name can stand in its place or push it out.
func fullName(nick string, profile metadata.Profile, width int, style tcell.Style) row {
	spans := row{{nick, style}}
	if name, room := chat.DisplayName(profile), width-uniseg.StringWidth(nick)-3; name != "" && name != nick && room >= 3 {
		spans = append(spans, span{" (" + shorten(brackets.Replace(name), min(room, maxName)) + ")", style.Bold(false)})
	}
	return spans
}

// brackets keeps a display name from closing the parentheses around it.
var brackets = strings.NewReplacer("(", "[", ")", "]")

// lineRows returns the line at index i as it is shown at that width, with any dividers above it.
func lineRows(b *chat.Buffer, i, width int, selected *chat.Line, avatars *avatars) (rows []row) {
	l := b.Lines.At(i)
	if i == 0 || !l.SameDay(b.Lines.At(i-1)) {
		rows = append(rows, divider(l.Time.Local().Format("Monday 2 January 2006"), width, faint))
	}
	if l == b.Unread.First {
		rows = append(rows, divider("new", width, alert.Bold(false)))
	}
	stamp, indent := span{l.Time.Local().Format("15:04"), faint}, span{strings.Repeat(" ", gutter), normal}
	if l == selected {
		stamp.style = inverse
	}
	edge := span{" ", normal}
	if l.Mention {
		edge = span{"▌", alert}
	}
	if l.ReplyTo != "" {
		rows = append(rows, row{indent, {"╭ " + shorten(quoted(b.Lines.ByID(l.ReplyTo)), width-gutter-2), faint}})
	}
	for j, r := range wrap(lineBody(b.Network, l, width-gutter, avatars), width-gutter) {
		if j > 0 {
			stamp = span{indent.text[1:], normal}
		}
		rows = append(rows, append(row{stamp, edge}, r...))
	}
	if len(l.Reactions) > 0 {
		rows = append(rows, row{indent, {"╰ " + reactionsOf(l), faint}})
	}
	return rows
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

func lineBody(n *chat.Network, l *chat.Line, width int, avatars *avatars) row {
	switch l.Kind {
	case chat.Membership:
		return row{{l.Summary(), faint}}
	case chat.Info:
		return formatted(l.Text, faint)
	case chat.Error:
		return row{{"! " + l.Text, alert}}
	case chat.Privmsg, chat.Action, chat.NoticeMessage:
	}
	profile := n.Profiles.Of(l.Nick)
	spans := append(avatars.icon(l.Nick, profile), fullName(l.Nick, profile, width*2/3, bold.Foreground(colourOf(l.Nick)))...)
	style := normal.Italic(l.Kind == chat.Action)
	separator := [...]string{chat.Privmsg: ": ", chat.Action: " ", chat.NoticeMessage: " — "}[l.Kind]
	spans = append(spans, span{separator, faint})
	switch {
	case l.Redacted:
		return append(spans, span{"deleted", faint.Italic(true)})
	case l.Delivery == chat.Failed:
		return append(append(spans, formatted(l.Text, style)...), span{" ✗ " + l.Failure, alert})
	case l.Delivery == chat.Delayed:
		return append(append(spans, formatted(l.Text, faint)...), span{" (the server asked you to slow down; retrying…)", faint})
	case l.Delivery == chat.Sending:
		return append(append(spans, formatted(l.Text, faint)...), span{" (sending…)", faint})
	default:
		return append(spans, formatted(l.Text, style)...)
	}
}
