package tui

import (
	"fmt"
	"math"

	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
)

// A memberPanel is the scrolling list of the open channel's members.
type memberPanel struct {
	area
	top int
	// shown has the nick on each row below the heading.
	shown []string
	// needed only grows while one channel is open, so that the conversation does not move to and fro.
	needed int
}

const loadingMembers = "Loading…"

// fit returns the width that the list needs on a screen, which is zero outside a channel.
func (p *memberPanel) fit(b *chat.Buffer, screen area, avatars *avatars) int {
	if !b.IsChannel {
		return 0
	}
	shown, count := p.page(b, screen)
	lastPage := memberHeading(count-len(shown), len(shown), count) // its heading is the longest
	p.needed = max(p.needed, 1+uniseg.StringWidth(lastPage), 1+uniseg.StringWidth(loadingMembers))
	for _, m := range shown {
		name := fullName(m.Nick, b.Network.Profiles.Of(m.Nick), math.MaxInt, normal)
		p.needed = max(p.needed, len(m.Prefix)+avatars.iconWidth()+name.width())
	}
	return p.needed
}

// page returns the members that have a row in a, and the number of all.
func (p *memberPanel) page(b *chat.Buffer, a area) (shown []chat.Member, count int) {
	members, rows := b.Members.Sorted(), max(a.height-a.pictures.Margin()-1, 0)
	p.top = max(min(p.top, len(members)-rows), 0)
	return members[p.top:min(p.top+rows, len(members))], len(members)
}

func memberHeading(top, rows, count int) string {
	if rows == count {
		return fmt.Sprintf("%d here", count)
	}
	return fmt.Sprintf("%d–%d of %d", top+1, top+rows, count)
}

// draw returns the nicks that are on screen, top first.
func (p *memberPanel) draw(a area, b *chat.Buffer, avatars *avatars) []string {
	p.area, p.shown = a, nil
	if a.width == 0 || !b.Joined {
		return nil
	}
	if !b.Members.Loaded {
		a.write(1, 0, span{loadingMembers, faint})
		return nil
	}
	shown, count := p.page(b, a)
	a.write(1, 0, span{memberHeading(p.top, len(shown), count), faint})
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
