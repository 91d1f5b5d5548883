package tui

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/tui/graphics"
)

// A cell holds one character. The second cell of a wide one holds none.
type cell struct {
	text  string
	style tcell.Style
}

// A canvas holds the frame that is being drawn. Clearing the screen and drawing on it
// directly would send the terminal every cell again at each key.
type canvas struct {
	screen        tcell.Screen
	terminal      terminal
	pictures      *graphics.Display
	theme         *theme
	width, height int
	cells, shown  []cell
}

// begin returns the whole of a blank frame.
func (c *canvas) begin() area {
	if width, height := c.screen.Size(); width != c.width || height != c.height {
		c.width, c.height, c.cells, c.shown = width, height, make([]cell, width*height), make([]cell, width*height)
		c.invalidate()
	}
	for i := range c.cells {
		c.cells[i] = cell{" ", normal}
	}
	c.screen.HideCursor()
	return area{c, 0, 0, c.width, c.height}
}

// put sets a character that fits on the row, and blanks what is left of a wide one that it covers.
func (c *canvas) put(x, y int, text string, width int, style tcell.Style) {
	row := c.cells[y*c.width:][:c.width]
	for i, covered := x, row[x].text == ""; covered && i > 0; i-- {
		covered, row[i-1].text = row[i-1].text == "", " "
	}
	row[x] = cell{text, style}
	clear(row[x+1 : x+width])
	for i := x + width; i < len(row) && row[i].text == ""; i++ {
		row[i].text = " "
	}
}

// show sends the terminal what has changed.
func (c *canvas) show() {
	colours, links := c.screen.Colors() > 0, false
	for i := range c.cells {
		now := &c.cells[i]
		if tile, ok := now.tile(); ok {
			c.pictures.Put(i%c.width, i/c.width, tile, c.theme.apply(normal, colours))
		} else if *now != c.shown[i] && now.text != "" {
			text := now.text
			if strings.Contains(text, graphics.Placeholder) {
				text = "\uFFFD" // in a message, it could show someone else's face
			}
			c.screen.Put(i%c.width, i/c.width, text, c.theme.apply(now.style, colours))
			links = links || isHyperlink(now.style)
		}
	}
	c.cells, c.shown = c.shown, c.cells
	c.pictures.Show()
	if links {
		c.terminal.write("\x1b]8;;\x1b\\") // tcell leaves a link open if a frame ends in it
	}
}

// invalidate forgets all that is shown, so that the next frame is sent whole.
func (c *canvas) invalidate() {
	clear(c.shown)
	c.pictures.Invalidate()
}

// noteInput tells the pictures of the events that only a visible screen gets.
func (c *canvas) noteInput(event tcell.Event) {
	switch e := event.(type) {
	case *tcell.EventKey, *tcell.EventMouse:
		c.pictures.Attend()
	case *tcell.EventFocus:
		if e.Focused {
			c.pictures.Focus()
		}
	}
}

// redraw clears the terminal, for when it may not show what was sent.
func (c *canvas) redraw() {
	c.screen.Sync()
	c.invalidate()
}
