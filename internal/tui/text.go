package tui

import (
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/textio"
)

// A span is text in one style, and a row is what goes on one line of the screen.
type (
	span struct {
		text  string
		style tcell.Style
	}
	row []span
)

// safe replaces what could act on the terminal or reorder text. Line feeds stay, for wrap.
func safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\t':
			return ' '
		case r != '\n' && textio.Unsafe(r):
			return '\uFFFD'
		default:
			return r
		}
	}, text)
}

// oneLine is like safe, and replaces line feeds too.
func oneLine(text string) string { return strings.ReplaceAll(safe(text), "\n", " ") }

// padded adds spaces to text to make it width cells wide.
func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}

// formatted returns a message with its IRC formatting over base, and its links marked.
func formatted(text string, base tcell.Style) (spans row) {
	for _, part := range ircfmt.Split(text) {
		style, rest := styleOf(part, base), part.Content
		for start, end := findLink(rest); end > 0; start, end = findLink(rest) {
			spans, rest = append(spans, span{rest[:start], style}, span{rest[start:end], hyperlink(style, rest[start:end])}), rest[end:]
		}
		spans = append(spans, span{rest, style})
	}
	return spans
}

func (s span) width() int { return uniseg.StringWidth(safe(s.text)) }

func (r row) width() (cells int) {
	for _, s := range r {
		cells += s.width()
	}
	return cells
}

// A wrapper breaks text into rows.
type wrapper struct {
	rows        []row
	width, used int
}

// wrap breaks spans between words where it can. Every row takes at least one character, however narrow.
func wrap(spans row, width int) []row {
	w := wrapper{rows: []row{nil}, width: width}
	for _, s := range spans {
		for text, state := safe(s.text), -1; text != ""; {
			var word string
			if isHyperlink(s.style) {
				word, text = text, "" // a link stays whole if it can
			} else {
				word, text, _, state = uniseg.FirstLineSegmentInString(text, state)
			}
			word, ends := strings.CutSuffix(word, "\n")
			w.add(word, s.style)
			if ends {
				w.newRow()
			}
		}
	}
	return w.rows
}

func (w *wrapper) newRow() { w.rows, w.used = append(w.rows, nil), 0 }

func (w *wrapper) put(text string, cells int, style tcell.Style) {
	w.rows[len(w.rows)-1] = append(w.rows[len(w.rows)-1], span{text, style})
	w.used += cells
}

func (w *wrapper) add(word string, style tcell.Style) {
	bare := strings.TrimRight(word, " ")
	cells := uniseg.StringWidth(bare)
	if cells <= w.width {
		if w.used+cells > w.width && cells > 0 {
			w.newRow()
		}
		w.put(word, cells+len(word)-len(bare), style)
		return
	}
	for state := -1; word != ""; {
		var character string
		character, word, cells, state = uniseg.FirstGraphemeClusterInString(word, state)
		if w.used+cells > w.width && w.used > 0 {
			w.newRow()
		}
		w.put(character, cells, style)
	}
}

// shorten cuts text to a width, with an ellipsis if it is cut.
func shorten(text string, width int) string {
	text = safe(text)
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end := 0
	for rest, used, state := text, 1, -1; rest != ""; {
		var cells int
		_, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		used += cells
		if used > width {
			break
		}
		end = len(text) - len(rest)
	}
	return text[:end] + "…"
}
