package tui

import (
	"image"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/avatar"
	"example.com/sluice/metadata"
)

const (
	// maxPictures bounds the cache, at 16 KiB each, and maxFetches how many are on their way.
	maxPictures = 512
	maxFetches  = 4
)

// avatars holds the pictures that have been asked for, by URL.
type avatars struct {
	pictures *lru.Cache[string, *picture]
	fetching int
}

// A picture has neither an image nor an error while it is on its way.
type picture struct {
	image image.Image
	chip  row
	err   error
}

func newAvatars() avatars {
	pictures, _ := lru.New[string, *picture](maxPictures) // it refuses only a size of zero
	return avatars{pictures: pictures}
}

// picture returns what there is of an avatar, and fetches it if asked to or if all are wanted.
func (u *ui) picture(url string, asked bool) *picture {
	p, _ := u.pictures.Get(url)
	wanted := p == nil && u.AllAvatars && u.fetching < maxFetches
	if asked {
		wanted = p == nil || p.err != nil
	}
	if !wanted || url == "" {
		return p
	}
	p = &picture{}
	u.pictures.Add(url, p)
	u.fetching++
	u.running.Go(func() {
		fetched, err := u.Avatar(u.ctx, url)
		u.post(func() {
			u.fetching--
			p.image, p.err, u.dirty = fetched, err, true
			if err == nil {
				p.chip = halfBlocks(fetched, 2)[0]
			}
		})
	})
	return p
}

// halfBlocks draws two pixels in each cell, which makes them about square.
func halfBlocks(source image.Image, side int) (rows []row) {
	scaled := avatar.Scale(source, side)
	colour := func(x, y int) tcell.Color {
		c := scaled.RGBAAt(x, y)
		ground := int32(255-c.A) / 2 // what is transparent is grey
		return tcell.NewRGBColor(int32(c.R)+ground, int32(c.G)+ground, int32(c.B)+ground)
	}
	for y := 0; y < side; y += 2 {
		var r row
		for x := range side {
			r = append(r, span{"▀", normal.Foreground(colour(x, y)).Background(colour(x, y+1))})
		}
		rows = append(rows, r)
	}
	return rows
}

// chip returns someone's avatar in two cells, and a space. Without colour there is none.
func (u *ui) chip(nick string, profile metadata.Profile) row {
	if u.screen.Colors() == 0 {
		return nil
	}
	if p := u.picture(profile.Get(metadata.Avatar), false); p != nil && p.chip != nil {
		return row{p.chip[0], p.chip[1], {" ", normal}}
	}
	return row{{initials(nick, profile), chipStyle(nick)}, {" ", normal}}
}

func chipStyle(nick string) tcell.Style {
	return bold.Foreground(tcell.PaletteColor(231)).Background(colourOf(nick))
}

// initials returns two cells' worth.
func initials(nick string, profile metadata.Profile) string {
	split := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	words := split(displayName(profile))
	if len(words) == 0 {
		words = split(nick)
	}
	if len(words) == 0 {
		return "??"
	}
	first := []rune(words[0] + " ")
	second := first[1]
	if len(words) > 1 {
		second = unicode.ToUpper([]rune(words[1])[0])
	}
	for _, candidate := range []string{string(unicode.ToUpper(first[0])) + string(second), string(first[0]), string(first[0]) + " "} {
		if uniseg.StringWidth(candidate) == 2 {
			return candidate
		}
	}
	return "??"
}
