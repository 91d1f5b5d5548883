package readline

import (
	"iter"
	"slices"

	"github.com/rivo/uniseg"

	"example.com/sluice/internal/textio"
)

// A layout divides the text into rows. It goes no further than is shown, and
// keeps the rows before a change, so a key costs little however long the text is.
type layout struct {
	width int
	rows  []Row
	// top is the first row that is shown.
	top int
}

// A Row is the bytes of the text from Start to End, with any line feed that ends them.
type Row struct {
	Start, End int
	last       bool
}

// invalidate drops the rows that a change at that offset can alter. A word that is now shorter may fit on an earlier row.
func (l *layout) invalidate(at int) { l.rows = l.rows[:max(l.rowAt(at)-2, 0)] }

// rowAt returns the index of the first row that ends after at, or is the last.
func (l *layout) rowAt(at int) int {
	i, _ := slices.BinarySearchFunc(l.rows, at, func(r Row, at int) int {
		if r.End > at || r.last {
			return 1
		}
		return -1
	})
	return i
}

// extend adds rows until there are that many after the one that holds at, or the text ends.
func (l *layout) extend(text string, at, after int) {
	for l.rowAt(at)+after >= len(l.rows) {
		var previous Row
		if len(l.rows) > 0 {
			previous = l.rows[len(l.rows)-1]
		}
		if previous.last {
			return
		}
		l.rows = append(l.rows, nextRow(text, previous.End, l.width))
	}
}

// nextRow breaks after a space if it can. It leaves the last column for the cursor, or for the space that ends the row.
func nextRow(text string, start, width int) Row {
	end, afterSpace, used := start, 0, 0
	for character, cells := range Characters(text[start:]) {
		used += cells
		if character != " " && character != "\n" && used >= width && end > start {
			if afterSpace > 0 {
				end = afterSpace
			}
			return Row{Start: start, End: end}
		}
		end += len(character)
		if character == " " {
			afterSpace = end
		}
		if character == "\n" || character == " " && used >= width {
			return Row{Start: start, End: end}
		}
	}
	return Row{start, end, true}
}

// Characters yields each grapheme cluster of text and its width. A control character takes a cell, for the mark that stands for it.
func Characters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := text; rest != ""; {
			character, cells := rest[:1], 1
			if isASCII := rest[0] < 0x80 && (len(rest) == 1 || rest[1] < 0x80); !isASCII {
				character, _, cells, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
				if cells == 0 && textio.Unsafe([]rune(character)[0]) {
					cells = 1
				}
			}
			if !yield(character, cells) {
				return
			}
			rest = rest[len(character):]
		}
	}
}

func widthOf(text string) (width int) {
	for _, cells := range Characters(text) {
		width += cells
	}
	return width
}

// A View is the part of the text that fits in a rectangle.
type View struct {
	Rows []Row
	// X and Y are the cursor's place in the rectangle.
	X, Y int
	// Above and Below report whether there are more rows.
	Above, Below bool
}

// View wraps the text, and returns at most height rows. It scrolls only as far as it must to show the cursor.
func (e *Editor) View(width, height int) View {
	l := &e.layout
	if width, height = max(width, 1), max(height, 1); width != l.width {
		*l = layout{width: width}
	}
	l.extend(e.text, e.cursor, height)
	y := l.rowAt(e.cursor)
	l.top = max(min(l.top, y, len(l.rows)-height), y-height+1, 0)
	rows := l.rows[l.top:min(l.top+height, len(l.rows))]
	return View{rows, widthOf(e.text[l.rows[y].Start:e.cursor]), y - l.top, l.top > 0, !rows[len(rows)-1].last}
}

// moveRows moves the cursor down by rows of the last [View], and reports whether there is such a row.
func (e *Editor) moveRows(by int) bool {
	l := &e.layout
	if l.width == 0 {
		return false
	}
	l.extend(e.text, e.cursor, max(by, 0))
	y := l.rowAt(e.cursor)
	if y+by < 0 || y+by >= len(l.rows) {
		return false
	}
	x, row := widthOf(e.text[l.rows[y].Start:e.cursor]), l.rows[y+by]
	e.cursor = row.Start
	for character, cells := range Characters(e.text[row.Start:row.End]) {
		if x -= cells; x < 0 || e.cursor+len(character) == row.End && !row.last {
			break
		}
		e.cursor += len(character)
	}
	return true
}
