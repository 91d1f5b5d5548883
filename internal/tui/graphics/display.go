package graphics

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/gdamore/tcell/v2"
)

// An ID names an image of a [Display]. It fits in 16 bits.
type ID uint16

// A Tile is one cell of an image.
type Tile struct {
	ID ID
	image.Point
}

// A placement is a rectangle of an image's cells, and where on the screen its first cell is.
type placement struct {
	id   ID
	part image.Rectangle
	at   image.Point
}

// A delivery says whether the terminal has an image of the kitty protocol.
type delivery int

const (
	unsent delivery = iota
	// maybeSent is for an image that was sent while the pane may have been hidden, in which case tmux drops it.
	maybeSent
	sent
)

type stored struct {
	*Image
	delivery delivery
}

// A Display adds pictures to the frames of a screen, and sends the terminal only those that have changed.
type Display struct {
	screen  tcell.Screen
	support Support
	format  Format

	images map[ID]*stored
	lastID ID
	// next has the placements of the frame that is being drawn, and shown those of the one before.
	next, shown []placement
	// attended is set from the user's input until the next frame.
	attended bool
	// ground is the colour behind pictures.
	ground tcell.Color
	out    bytes.Buffer
}

// NewDisplay returns a display without images.
func NewDisplay(screen tcell.Screen, support Support) *Display {
	// All programs in a terminal share kitty's ids, so each starts somewhere else.
	d := &Display{screen: screen, support: support, images: map[ID]*stored{}, lastID: rand.N(idCount)}
	d.format = d.measure()
	return d
}

// measure returns the format for the terminal as it is now.
func (d *Display) measure() Format {
	const maxCell = 256 // pixels; more is a wrong answer
	f := Format{d.support.Protocol, d.support.Cell, cmp.Or(d.support.Registers, 256)}
	if tty, ok := d.screen.Tty(); ok && f.protocol != Blocks {
		if size, err := tty.WindowSize(); err == nil && size.PixelWidth > 0 {
			f.cell = image.Pt(size.CellDimensions())
		}
	}
	known := f.cell.In(image.Rect(1, 1, maxCell, maxCell))
	switch {
	case f.protocol == Blocks, f.protocol == Sixel && !known, f.protocol == KittyPlaceholders && d.screen.Colors() < 256:
		return Format{protocol: Blocks, cell: image.Pt(1, 2)}
	case !known:
		f.cell = image.Pt(10, 20) // the terminal scales the image to its cells
	}
	return f
}

// Format returns what images must be rendered for. It can change at [Display.Invalidate].
func (d *Display) Format() Format { return d.format }

// Margin returns the number of rows at the bottom of the screen in which pictures are only half blocks.
func (d *Display) Margin() int {
	if d.format.protocol == Sixel {
		return sixelMargin
	}
	return 0
}

// Add takes an image, to be sent when it is first shown. A display holds at most 7,200.
func (d *Display) Add(m *Image) ID {
	for d.lastID = (d.lastID + 1) % idCount; d.images[d.lastID] != nil; {
		d.lastID = (d.lastID + 1) % idCount
	}
	d.images[d.lastID] = &stored{Image: m}
	return d.lastID
}

// Remove forgets an image, and frees it in the terminal with the next frame.
func (d *Display) Remove(id ID) {
	d.free(id)
	delete(d.images, id)
}

func (d *Display) free(id ID) {
	if m := d.images[id]; m != nil && m.delivery != unsent {
		d.kitty().free(id)
		m.delivery = unsent
	}
}

func (d *Display) kitty() kittyWriter { return kittyWriter{&d.out, d.support.Tmux} }

// Put sets a cell of the next frame to a tile, over the background of ground.
// Each frame needs a call for every tile that it has, row by row from the top left.
func (d *Display) Put(x, y int, t Tile, ground tcell.Style) {
	text, style := " ", ground
	_, height := d.screen.Size()
	switch m := d.images[t.ID]; {
	case m == nil:
	case m.format.protocol == Blocks || y >= height-d.Margin():
		text, style = "▀", m.halfBlock(t.Point)
	case m.format.protocol == KittyPlaceholders:
		d.transmit(t.ID)
		text, style = placeholder(t, ground)
	default:
		_, d.ground, _ = ground.Decompose()
		d.next = append(d.next, placement{t.ID, image.Rectangle{t.Point, t.Add(image.Pt(1, 1))}, image.Pt(x, y)})
	}
	d.screen.Put(x, y, text, style)
}

func (d *Display) transmit(id ID) {
	if m := d.images[id]; m.delivery == unsent {
		d.kitty().transmit(id, m.Image)
		m.delivery = sent
		if d.support.Tmux && !d.attended {
			m.delivery = maybeSent
		}
	}
}

// Show takes the place of the screen's Show.
func (d *Display) Show() {
	next := join(join(d.next, image.Pt(1, 0)), image.Pt(0, 1))
	added := without(next, d.shown)
	for _, p := range without(d.shown, next) {
		d.erase(p)
	}
	d.shown, d.next, d.attended = next, d.shown[:0], false
	d.flush()
	d.screen.Show()
	if len(added) > 0 {
		// This saves the cursor. mlterm fills what is transparent in a sixel image with the current background.
		d.out.WriteString("\x1b7" + background(d.ground))
		for _, p := range added {
			d.paint(p)
		}
		d.out.WriteString("\x1b8")
		d.flush()
	}
}

// background returns the sequence that sets a background colour, and resets all other attributes.
func background(c tcell.Color) string {
	switch r, g, b := c.RGB(); {
	case c.IsRGB():
		return fmt.Sprintf("\x1b[0;48;2;%d;%d;%dm", r, g, b)
	case c.Valid():
		return fmt.Sprintf("\x1b[0;48;5;%dm", c&0xff)
	default:
		return "\x1b[0m"
	}
}

// join merges, in place, the placements that continue one another in a direction: right or down.
func join(placements []placement, direction image.Point) []placement {
	joined := placements[:0]
next:
	for _, p := range placements {
		if p.part.Min.X*direction.X+p.part.Min.Y*direction.Y > 0 {
			for i, q := range slices.Backward(joined) {
				step := image.Pt(q.part.Dx()*direction.X, q.part.Dy()*direction.Y)
				fits := direction.Y == 0 || p.part.Dx() == q.part.Dx()
				if fits && p.id == q.id && p.at == q.at.Add(step) && p.part.Min == q.part.Min.Add(step) {
					joined[i].part = q.part.Union(p.part)
					continue next
				}
			}
		}
		joined = append(joined, p)
	}
	return joined
}

func without(all, others []placement) []placement {
	return slices.DeleteFunc(slices.Clone(all), func(p placement) bool { return slices.Contains(others, p) })
}

func (d *Display) paint(p placement) {
	m := d.images[p.id]
	fmt.Fprintf(&d.out, "\x1b[%d;%dH", p.at.Y+1, p.at.X+1)
	if m.format.protocol == Sixel {
		d.out.Write(m.sixels(p.part))
		d.lock(p, true)
	} else {
		d.transmit(p.id)
		d.kitty().place(p, m.Image)
	}
}

func (d *Display) erase(p placement) {
	if d.support.Protocol == Sixel {
		d.lock(p, false)
	} else {
		d.kitty().remove(p)
	}
}

// lock keeps tcell from writing over sixels. Once the cells are unlocked it writes them again, which erases the sixels.
func (d *Display) lock(p placement, locked bool) {
	d.screen.LockRegion(p.at.X, p.at.Y, p.part.Dx(), p.part.Dy(), locked)
}

func (d *Display) flush() {
	if tty, ok := d.screen.Tty(); ok {
		_, _ = d.out.WriteTo(tty) // a terminal that has gone ends the input too
	}
	d.out.Reset()
}

// Attend notes input from the user, which shows that the screen is visible. What tmux may have dropped is sent again.
func (d *Display) Attend() {
	if !d.support.Tmux {
		return
	}
	d.attended = true
	for id, m := range d.images {
		if m.delivery == maybeSent {
			d.free(id)
		}
	}
}

// Focus notes that the window has got the focus, and has the next frame send what may have been lost. xterm keeps
// only its last few sixel images for when its window is uncovered, and tmux may now be in another terminal.
func (d *Display) Focus() {
	d.Attend()
	if d.format.protocol == Sixel || d.support.Tmux {
		d.Invalidate()
	}
}

// Invalidate has the next frame send its pictures again. Call it after the screen was cleared, resized or suspended.
func (d *Display) Invalidate() {
	for _, p := range d.shown {
		d.erase(p)
	}
	for id := range d.images {
		d.free(id)
	}
	d.shown, d.format = nil, d.measure()
}

// Close frees the terminal's images. Call it before the screen's Fini.
func (d *Display) Close() {
	d.Invalidate()
	d.flush()
}
