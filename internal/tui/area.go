package tui

import (
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"
)

// An area is a rectangle of the screen. Nothing is drawn outside it, and all text reaches the screen through it.
type area struct {
	*canvas
	x, y, width, height int
}

func (a area) holds(x, y int) bool {
	return x >= a.x && x < a.x+a.width && y >= a.y && y < a.y+a.height
}

// part returns the rectangle at x and y within a, cut to fit.
func (a area) part(x, y, width, height int) area {
	x, y = min(max(x, 0), a.width), min(max(y, 0), a.height)
	return area{a.canvas, a.x + x, a.y + y, min(max(width, 0), a.width-x), min(max(height, 0), a.height-y)}
}

// write draws spans from x on row y, as far as they fit, and returns where they end.
func (a area) write(x, y int, spans ...span) int {
	if y < 0 || y >= a.height {
		return x
	}
	for _, s := range spans {
		for text, state := oneLine(s.text), -1; text != ""; {
			var character string
			var cells int
			character, text, cells, state = uniseg.FirstGraphemeClusterInString(text, state)
			if x+cells > a.width {
				return x
			}
			if cells > 0 && x >= 0 {
				a.put(a.x+x, a.y+y, character, cells, s.style)
			}
			x += cells
		}
	}
	return x
}

func (a area) fill(r rune, style tcell.Style) {
	text := string(r)
	for y := range a.height {
		for x := range a.width {
			a.put(a.x+x, a.y+y, text, 1, style)
		}
	}
}

// box draws a titled frame in the middle of a, with room for that much inside if a allows, and returns the inside.
func (a area) box(title string, width, height int) area {
	width, height = min(width+4, a.width), min(height+2, a.height)
	frame := a.part((a.width-width)/2, (a.height-height)/3, width, height)
	for y := range height {
		edges := [3]string{"│", " ", "│"}
		switch y {
		case 0:
			edges = [3]string{"╭", "─", "╮"}
		case height - 1:
			edges = [3]string{"╰", "─", "╯"}
		}
		frame.write(0, y, span{edges[0] + strings.Repeat(edges[1], max(width-2, 0)) + edges[2], accent})
	}
	frame.write(2, 0, span{" " + shorten(title, width-6) + " ", bold})
	return frame.part(2, 1, width-4, height-2)
}

// writeRows draws rows from the one at top, which it brings within bounds.
func (a area) writeRows(x int, rows []row, top *int) {
	*top = max(min(*top, len(rows)-a.height), 0)
	for y, r := range rows[*top:] {
		a.write(x, y, r...)
	}
}
