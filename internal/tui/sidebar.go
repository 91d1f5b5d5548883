package tui

import (
	"slices"
	"strconv"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/chat"
)

// A sidebar is the list of buffers, with their unread counts.
type sidebar struct {
	area
	// shown has the buffer on each row.
	shown []*chat.Buffer
}

func (s *sidebar) draw(a area, c *chat.Client) {
	if s.area = a; a.width == 0 {
		return
	}
	all := c.Buffers()
	s.shown = all[max(min(slices.Index(all, c.Current)-a.height/2, len(all)-a.height), 0):]
	for y, b := range s.shown[:min(len(s.shown), a.height)] {
		mark, style, count := sidebarEntry(b)
		if b == c.Current {
			style, count.style = inverse.Bold(true), inverse
			a.part(0, y, a.width, 1).fill(' ', style)
		}
		a.write(0, y, span{mark + shorten(b.Title(), a.width-len(count.text)-3), style})
		a.write(a.width-len(count.text), y, count)
	}
}

func sidebarEntry(b *chat.Buffer) (mark string, style tcell.Style, count span) {
	if b.Name == "" {
		if b.Network.Offline() != "" {
			count = span{"off ", alert}
		} else if len(b.Network.Notices.List) > 0 || b.Network.LoginError != nil {
			count = span{"! ", alert}
		}
		return " ", accent.Bold(true), count
	}
	mark, style = "  ", normal
	if b.Pinned {
		mark = " •"
	}
	figure := func(n int) string {
		if n > 99 {
			return "99+ "
		}
		return strconv.Itoa(n) + " "
	}
	switch mentions := b.Unread.Mentions(); {
	case mentions > 0:
		style, count = bold, span{"@" + figure(mentions), alert}
	case b.Muted, b.IsChannel && !b.Joined:
		style = faint
	case b.Unread.Count() > 0:
		style, count = bold, span{figure(b.Unread.Count()), normal}
	}
	return mark, style, count
}
