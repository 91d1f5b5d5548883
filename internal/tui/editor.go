package tui

import (
	"regexp"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/tui/readline"
)

// An editor is text that the user types, on the screen. The zero value is empty.
type editor struct {
	readline.Editor
}

// formatCodes lists IRC's formatting codes, each with the letter that stands for it in the input.
var formatCodes = []struct{ name, keys, help, code, mark string }{
	{"bold", "Ctrl+B", "start or end bold", "\x02", "B"},
	{"italic", "Alt+I", "start or end italics", "\x1d", "I"},
	{"underline", "Alt+-", "start or end underlining", "\x1f", "U"},
	{"strikethrough", "Alt+S", "start or end strikethrough", "\x1e", "S"},
	{"monospace", "Alt+`", "start or end monospace", "\x11", "M"},
	{"reverse", "Alt+V", "start or end reverse video", "\x16", "R"},
	{"color", "Alt+K", "start a colour, such as 4 or 0,12, or end it", "\x03", "C"},
	{"reset", "Alt+O", "end all formatting", "\x0f", "O"},
}

var formatCode = regexp.MustCompile(`[\x02\x1d\x1f\x1e\x11\x16\x0f]|\x03(\d\d?(,\d\d?)?)?`)

// draw shows the text on one row, with the cursor in sight.
func (e *editor) draw(a area, focused, hidden bool) {
	reach := 32 * a.width // in bytes: enough to fill the row
	before, after := e.String()[max(e.Cursor()-reach, 0):e.Cursor()], e.String()[e.Cursor():]
	after = after[:min(len(after), reach)]
	if hidden {
		before, after = strings.Repeat("•", uniseg.GraphemeClusterCount(before)), strings.Repeat("•", uniseg.GraphemeClusterCount(after))
	}
	x := a.write(min(a.width-1-uniseg.StringWidth(oneLine(before)), 0), 0, span{before, normal})
	a.write(x, 0, span{after, normal})
	if focused {
		showCursor(a, x, 0)
	}
}

// drawView shows wrapped text as it will look, with a mark for each formatting code.
func (e *editor) drawView(a area, view readline.View, focused bool) {
	const lookBack = 4096 // bytes in which a code still has its effect shown
	text, first := e.String(), view.Rows[0].Start
	from := max(readline.BeginningOfLine(text, first), first-lookBack)
	styles := stylesOf(text[from:view.Rows[len(view.Rows)-1].End])
	for y, r := range view.Rows {
		x, at := 0, r.Start-from
		for character, cells := range readline.Characters(text[r.Start:r.End]) {
			a.write(x, y, span{markOf(character), styles[at]})
			x, at = x+cells, at+len(character)
		}
	}
	if focused {
		showCursor(a, view.X, view.Y)
	}
}

// stylesOf returns the style of each byte of text.
func stylesOf(text string) []tcell.Style {
	styles := make([]tcell.Style, 0, len(text))
	for line := range strings.Lines(text) {
		// Split drops the codes, so each is followed by as many bytes of padding.
		const padding = "\x00"
		line = formatCode.ReplaceAllStringFunc(line, func(code string) string { return code + strings.Repeat(padding, len(code)) })
		for _, part := range ircfmt.Split(line) {
			style := styleOf(part, normal)
			for i := range len(part.Content) {
				if part.Content[i] == padding[0] {
					styles = append(styles, accent.Reverse(true))
				} else {
					styles = append(styles, style)
				}
			}
		}
	}
	return append(styles, make([]tcell.Style, max(len(text)-len(styles), 0))...)
}

// markOf returns what is shown for a character of the input.
func markOf(character string) string {
	for _, f := range formatCodes {
		if f.code == character {
			return f.mark
		}
	}
	return character
}

func showCursor(a area, x, y int) {
	if a.holds(a.x+x, a.y+y) {
		a.screen.ShowCursor(a.x+x, a.y+y)
	}
}
