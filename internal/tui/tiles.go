package tui

import (
	"cmp"
	"image"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/tui/graphics"
)

// A picture is laid out, clipped and covered as text is. Each of its cells is a private-use character that gives the
// row and column, in a colour that gives the image. Nobody's message can have such a colour.
const (
	firstTile          = 0xF0000
	firstPictureColour = tcell.ColorSpecial | 1<<24
)

// pictureRows returns the rows that show an image, each of which is one span.
func pictureRows(id graphics.ID, columns, rows int) []row {
	all, tiles := make([]row, rows), make([]rune, columns)
	for y := range all {
		for x := range tiles {
			tiles[x] = rune(firstTile + y*graphics.MaxSide + x)
		}
		all[y] = row{{string(tiles), normal.Foreground(firstPictureColour + tcell.Color(id))}}
	}
	return all
}

// tile returns the part of a picture that a cell holds, if it holds one.
func (c *cell) tile() (graphics.Tile, bool) {
	if len(c.text) != utf8.UTFMax {
		return graphics.Tile{}, false
	}
	r, _ := utf8.DecodeRuneInString(c.text)
	colour, _, _ := c.style.Decompose()
	n := int(r - firstTile)
	return graphics.Tile{ID: graphics.ID(colour - firstPictureColour), Point: image.Pt(n%graphics.MaxSide, n/graphics.MaxSide)}, colour >= firstPictureColour
}

// A pictureSetting is the config file's choice of how pictures are shown.
type pictureSetting struct {
	protocol graphics.Preference
	none     bool
}

func parsePictures(s *Settings) (pictureSetting, error) {
	return choose("pictures", cmp.Or(s.Pictures, "auto"), map[string]pictureSetting{
		"auto":   {protocol: graphics.Auto},
		"kitty":  {protocol: graphics.PreferKitty},
		"sixel":  {protocol: graphics.PreferSixel},
		"blocks": {protocol: graphics.PreferBlocks},
		"none":   {protocol: graphics.PreferBlocks, none: true},
	})
}

// Graphics returns the protocol for pictures that the settings ask for.
func (s *Settings) Graphics() graphics.Preference {
	pictures, _ := parsePictures(s) // Run reports a mistake
	return pictures.protocol
}
