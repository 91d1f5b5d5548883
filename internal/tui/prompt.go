package tui

import (
	"fmt"
	"strings"

	"example.com/sluice/internal/tui/readline"
)

// maxInputRows bounds the rows of the input, which also gets no more than a third of the screen.
const maxInputRows = 8

// drawInput draws the input at the bottom of a, under a row that helps with it if there is one, and returns the area above them.
func drawInput(a area, u *ui) area {
	prompt := row{{shorten(u.network().Nick, a.width/4), bold}, {" › ", accent}}
	indent := prompt.width()
	view := u.editor.View(a.width-indent, min(a.height/3, maxInputRows))
	top := a.height - len(view.Rows)
	input := a.part(0, top, a.width, a.height)
	input.write(0, 0, prompt...)
	if view.Above {
		input.write(indent-2, 0, span{"↑", accent})
	}
	if view.Below {
		input.write(indent-2, input.height-1, span{"↓", accent})
	}
	u.editor.drawView(input.part(indent, 0, a.width, a.height), view, u.overlay == nil)
	if help := inputHelp(u, a.width); help != nil {
		top--
		a.write(0, top, help...)
	}
	return a.part(0, 0, a.width, top)
}

// inputHelp returns the query of a search, the candidates for a word, or what sending will do.
func inputHelp(u *ui, width int) row {
	e := &u.editor
	if query, failed, searching := e.Searching(); searching && failed {
		return row{{"No more input has: ", alert}, {query, bold}}
	} else if searching {
		return row{{"Search input: ", accent}, {query, bold}}
	}
	if candidates, chosen := e.Completing(); len(candidates) > 1 {
		return candidateRow(candidates, chosen, width)
	}
	word, _ := e.Word()
	if found := emojiFor(word); len(found) > 0 {
		return append(row{{u.keys.hint("complete") + ": ", faint}}, candidateRow(found, -1, width)...)
	}
	if lines := strings.Count(strings.TrimSpace(e.String()), "\n") + 1; lines > 1 {
		text := fmt.Sprintf("Send %d lines to %s? %s sends, %s clears", lines, u.chat.Current.Title(), u.keys.hint("send"), u.keys.hint("clear-or-quit"))
		return row{{text, accent}}
	}
	return nil
}

// candidateRow lists the rowful of candidates that has the chosen one.
func candidateRow(candidates []readline.Candidate, chosen, width int) (r row) {
	const gap = "  "
	used := 0
	for i, c := range candidates {
		label := span{c.Label, normal}
		if i == chosen {
			label.style = inverse
		}
		if used+label.width() >= width && used > 0 {
			if i > chosen {
				return append(r, span{"…", faint})
			}
			r, used = r[:0], 0
		}
		r, used = append(r, label, span{gap, normal}), used+label.width()+len(gap)
	}
	return r
}
