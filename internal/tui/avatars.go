package tui

import (
	"context"
	"errors"
	"image"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/tui/graphics"
	"example.com/sluice/metadata"
)

const (
	// maxPictures bounds the cache, at 100 KiB each, and maxFetches how many are on their way.
	maxPictures = 512
	maxFetches  = 4
)

// avatars caches people's pictures by URL, and draws them or their initials.
type avatars struct {
	loop    *chat.Loop
	display *graphics.Display
	fetch   func(ctx context.Context, url string) (image.Image, error)
	// Without colour no avatar is drawn. Without fetchAll, only the pictures that the user asks for are fetched.
	colour, initialsOnly, fetchAll bool
	pictures                       *lru.Cache[string, *picture]
	fetching                       int
	// large is the one portrait that is kept, and largeOf its picture.
	large   rendition
	largeOf *picture
}

// A picture has neither an image nor an error while it is on its way.
type picture struct {
	image image.Image
	err   error
	icon  rendition
}

// A rendition is a picture at one size.
type rendition struct {
	format  graphics.Format
	columns int
	id      graphics.ID
	// rows is nil until the display has the image.
	rows []row
	// cancel is nil for the zero value. It abandons the rendering, if that has not finished.
	cancel context.CancelFunc
}

func newAvatars(loop *chat.Loop, c *canvas, pictures pictureSetting, opts Options) *avatars {
	if opts.Avatar == nil {
		opts.Avatar = newAvatarFetcher(publicTransport()).fetch
	}
	a := &avatars{
		loop: loop, display: c.pictures, fetch: opts.Avatar,
		colour: c.screen.Colors() > 0, initialsOnly: pictures.none, fetchAll: opts.AllAvatars,
	}
	// It refuses only a size of zero.
	a.pictures, _ = lru.NewWithEvict(maxPictures, func(_ string, p *picture) {
		a.release(&p.icon)
		if a.largeOf == p {
			a.release(&a.large)
		}
	})
	return a
}

func (a *avatars) showsPictures() bool { return a.colour && !a.initialsOnly }

// switchAvatars is the command that turns fetching on and off.
func switchAvatars(u *ui, _ *chat.Buffer, args string) error {
	switch on := strings.EqualFold(args, "on"); {
	case !on && !strings.EqualFold(args, "off"):
		return errors.New("usage: /avatars on|off")
	case !u.avatars.showsPictures():
		return errors.New(`no pictures are shown without colours, or with pictures = "none" in the config file`)
	case on:
		u.status = "Pictures are on until you quit. Their hosts see your address."
		u.avatars.setFetchAll(true)
	default:
		u.status = "Pictures are off."
		u.avatars.setFetchAll(false)
	}
	return nil
}

// setFetchAll also drops the pictures that there are, when it turns fetching off.
func (a *avatars) setFetchAll(on bool) {
	if a.fetchAll = on; !on {
		a.pictures.Purge()
	}
}

// picture returns what there is of an avatar, and fetches it if asked to or if all are wanted.
func (a *avatars) picture(url string, asked bool) *picture {
	if url == "" || !a.showsPictures() {
		return nil
	}
	p, _ := a.pictures.Get(url)
	wanted := p == nil && a.fetchAll && a.fetching < maxFetches
	if asked {
		wanted = p == nil || p.err != nil
	}
	if !wanted {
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
		})
	})
	return p
}

// render returns the rows of r as a picture that is columns wide. They are nil while another goroutine prepares it.
func (a *avatars) render(r *rendition, source image.Image, columns int) []row {
	format := a.display.Format()
	if r.format == format && r.columns == columns {
		return r.rows
	}
	a.release(r)
	wanted, cancel := context.WithCancel(context.Background())
	*r = rendition{format: format, columns: columns, cancel: cancel}
	a.loop.Go(func(context.Context) {
		rendered := format.Render(source, columns, columns/2)
		a.loop.Post(func() {
			if wanted.Err() == nil {
				r.id = a.display.Add(rendered)
				r.rows = pictureRows(r.id, columns, columns/2)
			}
		})
	})
	return nil
}

func (a *avatars) release(r *rendition) {
	if r.cancel != nil {
		r.cancel()
	}
	if r.rows != nil {
		a.display.Remove(r.id)
	}
	*r = rendition{}
}

// icon returns someone's avatar in two cells, and a space. Without colour there is none.
func (a *avatars) icon(nick string, profile metadata.Profile) row {
	if !a.colour {
		return nil
	}
	// Initials tell people apart better than the four pixels of two half blocks.
	if !a.display.Format().Coarse() {
		if p := a.picture(profile.Get(metadata.Avatar), false); p != nil && p.image != nil {
			if rows := a.render(&p.icon, p.image, 2); rows != nil {
				return row{rows[0][0], {" ", normal}}
			}
		}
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
