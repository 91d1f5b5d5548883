package graphics

import (
	"bytes"
	"image"

	"github.com/mattn/go-sixel"
)

// sixelMargin is how many rows at the bottom of the screen get no sixels. An image's last band of six pixels can
// reach into the next row, and some terminals put the cursor on the row below that, scrolling if there is none.
const sixelMargin = 2

// encodeSixel returns the sequence that paints a part of an image at the cursor.
func encodeSixel(pixels *image.NRGBA, part image.Rectangle, registers int) []byte {
	// A sixel is either opaque or absent.
	opaque := image.NewNRGBA(image.Rectangle{Max: part.Size()})
	for y := range part.Dy() {
		for x := range part.Dx() {
			if c := pixels.NRGBAAt(part.Min.X+x, part.Min.Y+y); c.A >= 0x80 {
				c.A = 0xff
				opaque.SetNRGBA(x, y, c)
			}
		}
	}
	var out bytes.Buffer
	encoder := sixel.NewEncoder(&out)
	// The palette is most of a small image's bytes.
	encoder.Colors, encoder.Transparent = min(registers, max(part.Dx(), 32)), true
	_ = encoder.Encode(opaque) // a buffer takes all
	return out.Bytes()
}

// sixels returns the sequence for some of the image's cells.
func (m *Image) sixels(part image.Rectangle) []byte {
	if part.Size() == m.size {
		return m.data
	}
	return encodeSixel(m.pixels, m.format.inPixels(part), m.format.registers)
}
