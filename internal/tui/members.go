package tui

import (
	"strconv"

	"example.com/sluice/internal/chat"
)

// A memberPanel is the scrolling list of the open channel's members.
type memberPanel struct {
	area
	top int
	// shown has the nick on each row below the heading.
	shown []string
}

// draw returns the nicks that are on screen, top first.
func (p *memberPanel) draw(a area, b *chat.Buffer, avatars *avatars) []string {
	p.area, p.shown = a, nil
	if a.width == 0 || !b.Joined {
		return nil
	}
	if !b.Members.Loaded {
		a.write(1, 0, span{"Loading…", faint})
		return nil
	}
	a = a.part(0, 0, a.width, a.height-a.pictures.Margin())
	members := b.Members.Sorted()
	p.top = max(min(p.top, len(members)-a.height+1), 0)
	shown := members[p.top:min(p.top+max(a.height-1, 0), len(members))]
	heading := strconv.Itoa(len(members)) + " here"
	if len(shown) < len(members) {
		heading = strconv.Itoa(p.top+1) + "–" + strconv.Itoa(p.top+len(shown)) + " of " + strconv.Itoa(len(members))
	}
	a.write(1, 0, span{heading, faint})
	for y, m := range shown {
		style, profile := normal, b.Network.Profiles.Of(m.Nick)
		if m.Away {
			style = faint.Italic(true)
		}
		x := a.write(a.write(0, y+1, span{m.Prefix, accent}), y+1, avatars.icon(m.Nick, profile)...)
		spans := fullName(shorten(m.Nick, a.width-x), profile, a.width-x, style)
		if len(spans) > 1 {
			spans[1].style = faint
		}
		a.write(x, y+1, spans...)
		p.shown = append(p.shown, m.Nick)
	}
	return p.shown
}

func (p *memberPanel) scroll(c *chat.Client, rows int) {
	p.top = max(p.top+rows, 0)
	c.Visible.Scrolled()
}
