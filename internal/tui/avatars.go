package tui

import (
	"context"
	"image"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
	"example.com/sluice/metadata"
)

const (
	// maxPictures bounds the cache, at 16 KiB each, and maxFetches how many are on their way.
	maxPictures = 512
	maxFetches  = 4
)

// avatars caches people's pictures by URL, and draws them or their initials.
type avatars struct {
	loop  *chat.Loop
	fetch func(ctx context.Context, url string) (image.Image, error)
	// Without colour no avatar is drawn. Without fetchAll, only the pictures that the user asks for are fetched.
	colour, fetchAll bool
	pictures         *lru.Cache[string, *picture]
	fetching         int
}

// A picture has neither an image nor an error while it is on its way.
type picture struct {
	image image.Image
	icon  row
	err   error
}

func newAvatars(loop *chat.Loop, colour bool, opts Options) *avatars {
	if opts.Avatar == nil {
		opts.Avatar = newAvatarFetcher(publicTransport()).fetch
	}
	pictures, _ := lru.New[string, *picture](maxPictures) // it refuses only a size of zero
	return &avatars{loop: loop, fetch: opts.Avatar, colour: colour, fetchAll: opts.AllAvatars, pictures: pictures}
}

// picture returns what there is of an avatar, and fetches it if asked to or if all are wanted.
func (a *avatars) picture(url string, asked bool) *picture {
	p, _ := a.pictures.Get(url)
	wanted := p == nil && a.fetchAll && a.fetching < maxFetches
	if asked {
		wanted = p == nil || p.err != nil
	}
	if !wanted || url == "" {
		return p
	}
	p = &picture{}
	a.pictures.Add(url, p)
	a.fetching++
	a.loop.Go(func(ctx context.Context) {
		fetched, err := a.fetch(ctx, url)
		a.loop.Post(func() {
			a.fetching--
			p.image, p.err = fetched, err
			if err == nil {
				p.icon = halfBlocks(fetched, 2)[0]
			}
		})
	})
	return p
}

// halfBlocks draws two pixels in each cell, which makes them about square.
func halfBlocks(source image.Image, side int) (rows []row) {
	scaled := scaleSquare(source, side)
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

// icon returns someone's avatar in two cells, and a space. Without colour there is none.
func (a *avatars) icon(nick string, profile metadata.Profile) row {
	if !a.colour {
		return nil
	}
	if p := a.picture(profile.Get(metadata.Avatar), false); p != nil && p.icon != nil {
		return row{p.icon[0], p.icon[1], {" ", normal}}
	}
	return row{{initials(nick, profile), iconStyle(nick)}, {" ", normal}}
}

// iconWidth returns how many cells an icon takes.
func (a *avatars) iconWidth() int {
	if !a.colour {
		return 0
	}
	return 3
}

func iconStyle(nick string) tcell.Style {
	return bold.Foreground(initialsColour).Background(colourOf(nick))
}

// initials returns text that is exactly two cells wide.
func initials(nick string, profile metadata.Profile) string {
	split := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	words := split(chat.DisplayName(profile))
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
