package graphics

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/image/draw"
)

// MaxSide is the most columns or rows that an image can have.
const MaxSide = len(diacritics)

// A Format is what an image must be rendered for. It changes with the size of the terminal's font.
type Format struct {
	protocol  Protocol
	cell      image.Point
	registers int
}

// Coarse reports whether a cell holds only two pixels.
func (f Format) Coarse() bool { return f.protocol == Blocks }

// An Image is a picture that is ready to be shown in a rectangle of cells.
type Image struct {
	format Format
	size   image.Point // in cells
	pixels *image.NRGBA
	// data is the whole image in the protocol's encoding.
	data []byte
}

// Render fits a square picture into that many cells.
func (f Format) Render(picture image.Image, columns, rows int) *Image {
	m := &Image{format: f, size: image.Pt(columns, rows)}
	m.pixels = image.NewNRGBA(f.inPixels(image.Rectangle{Max: m.size}))
	square := m.pixels.Rect
	if f.protocol != Blocks {
		// The gap keeps pictures on neighbouring rows apart.
		side := max(min(square.Dx(), square.Dy()-1), 1)
		square = image.Rect(0, 0, side, side).Add(square.Max.Sub(image.Pt(side, side)).Div(2))
	}
	draw.CatmullRom.Scale(m.pixels, square, picture, picture.Bounds(), draw.Src, nil)
	switch f.protocol {
	case Blocks:
	case Sixel:
		roundCorners(m.pixels, square)
		m.data = encodeSixel(m.pixels, m.pixels.Rect, f.registers)
	case KittyPlacements, KittyPlaceholders:
		roundCorners(m.pixels, square)
		var file bytes.Buffer
		_ = png.Encode(&file, m.pixels) // it fails only for an empty image
		m.data = base64.StdEncoding.AppendEncode(nil, file.Bytes())
	}
	return m
}

func (f Format) inPixels(cells image.Rectangle) image.Rectangle {
	return image.Rect(cells.Min.X*f.cell.X, cells.Min.Y*f.cell.Y, cells.Max.X*f.cell.X, cells.Max.Y*f.cell.Y)
}

func roundCorners(pixels *image.NRGBA, square image.Rectangle) {
	half := float64(square.Dx()) / 2
	radius := min(half/2, 3+half/8)
	// beyond is how far a pixel's middle lies outside the centres of the corners.
	beyond := func(offset int) float64 { return max(math.Abs(float64(offset)+0.5-half)-(half-radius), 0) }
	for y := range square.Dy() {
		for x := range square.Dx() {
			cover := min(max(radius+0.5-math.Hypot(beyond(x), beyond(y)), 0), 1)
			alpha := &pixels.Pix[pixels.PixOffset(square.Min.X+x, square.Min.Y+y)+3]
			*alpha = uint8(float64(*alpha) * cover)
		}
	}
}

// halfBlock returns the style in which "▀" stands for one cell of the image. What is transparent is grey.
func (m *Image) halfBlock(at image.Point) tcell.Style {
	cell := m.format.inPixels(image.Rectangle{at, at.Add(image.Pt(1, 1))})
	colour := func(quarters int) tcell.Color {
		r, g, b, a := m.pixels.At(cell.Min.X+cell.Dx()/2, cell.Min.Y+cell.Dy()*quarters/4).RGBA()
		channel := func(value uint32) int32 { return int32((value + (0xffff-a)/2) >> 8) }
		return tcell.NewRGBColor(channel(r), channel(g), channel(b))
	}
	return tcell.StyleDefault.Foreground(colour(1)).Background(colour(3))
}
