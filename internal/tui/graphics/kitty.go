package graphics

import (
	"bytes"
	"fmt"
	"image"

	"github.com/gdamore/tcell/v2"
)

const (
	// Placeholder is the character in whose cell a terminal shows a part of a stored image.
	Placeholder = "\U0010EEEE"
	// maxChunk is the most data that one command may carry.
	maxChunk = 4096
)

// diacritics are the combining marks that stand for 0, 1, 2 and so on after a placeholder.
var diacritics = [...]rune{
	0x305, 0x30D, 0x30E, 0x310, 0x312, 0x33D, 0x33E, 0x33F, 0x346, 0x34A, 0x34B, 0x34C, 0x350, 0x351, 0x352,
	0x357, 0x35B, 0x363, 0x364, 0x365, 0x366, 0x367, 0x368, 0x369, 0x36A, 0x36B, 0x36C, 0x36D, 0x36E, 0x36F,
}

// A placeholder names its image by a colour and a diacritic. The colour is one of the palette's last 240,
// which tcell and tmux pass on unchanged, whereas they may round a 24-bit colour.
const (
	firstIDColour = 16
	idColours     = 256 - firstIDColour
	idCount       = ID(idColours * len(diacritics))
)

func (id ID) colour() int   { return firstIDColour + int(id%idColours) }
func (id ID) highByte() int { return int(id / idColours) }
func (id ID) kitty() int    { return id.highByte()<<24 | id.colour() }

func placeholder(t Tile, ground tcell.Style) (string, tcell.Style) {
	marks := string([]rune{diacritics[t.Y], diacritics[t.X], diacritics[t.ID.highByte()]})
	return Placeholder + marks, ground.Foreground(tcell.PaletteColor(t.ID.colour()))
}

// A kittyWriter writes commands of the kitty graphics protocol, none of which the terminal answers.
type kittyWriter struct {
	out  *bytes.Buffer
	tmux bool
}

func (w kittyWriter) command(format string, args ...any) {
	sequence := "\x1b_Gq=2," + fmt.Sprintf(format, args...) + "\x1b\\"
	if w.tmux {
		sequence = ThroughTmux(sequence)
	}
	w.out.WriteString(sequence)
}

func (w kittyWriter) transmit(id ID, m *Image) {
	keys := fmt.Sprintf("a=t,f=100,i=%d,", id.kitty())
	if m.format.protocol == KittyPlaceholders {
		keys = fmt.Sprintf("a=T,U=1,f=100,i=%d,c=%d,r=%d,", id.kitty(), m.size.X, m.size.Y)
	}
	data := m.data
	for ; len(data) > maxChunk; keys, data = "", data[maxChunk:] {
		w.command("%sm=1;%s", keys, data[:maxChunk])
	}
	w.command("%sm=0;%s", keys, data)
}

func (w kittyWriter) free(id ID) { w.command("a=d,d=I,i=%d", id.kitty()) }

// place shows a placement at the cursor.
func (w kittyWriter) place(p placement, m *Image) {
	source := m.format.inPixels(p.part)
	w.command("a=p,i=%d,p=%d,x=%d,y=%d,w=%d,h=%d,c=%d,r=%d,C=1",
		p.id.kitty(), placementID(p.at), source.Min.X, source.Min.Y, source.Dx(), source.Dy(), p.part.Dx(), p.part.Dy())
}

func (w kittyWriter) remove(p placement) {
	w.command("a=d,d=i,i=%d,p=%d", p.id.kitty(), placementID(p.at))
}

func placementID(at image.Point) int { return at.Y<<16 | (at.X + 1) }
