package tui

import (
	"slices"
	"strconv"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/chat"
)

// A sidebar is the list of buffers, with their unread counts.
type sidebar struct {
	area
	// shown has the buffer on each row.
	shown []*chat.Buffer
	// top is the index of the first of them among all buffers.
	top int
	// needed only grows, so that the conversation does not move to and fro.
	needed int
}

const (
	// sidebarMargin is the width of the number, the mark and the gap before the count.
	sidebarMargin = 4
	// countWidth is kept free for a count such as "@12 ".
	countWidth = 4
)

// fit chooses the buffers to show, and returns the width that they need.
func (s *sidebar) fit(c *chat.Client, height int) int {
	all := c.Buffers()
	s.top = max(min(slices.Index(all, c.Current)-height/2, len(all)-height), 0)
	s.shown = all[s.top:min(s.top+height, len(all))]
	for _, b := range s.shown {
		_, _, count := sidebarEntry(b)
		width := sidebarMargin + uniseg.StringWidth(b.Title())
		if !b.IsMentions() {
			width += max(count.width(), countWidth)
		}
		s.needed = max(s.needed, width)
	}
	return s.needed
}

func (s *sidebar) draw(a area, c *chat.Client) {
	if s.area = a; a.width == 0 {
		return
	}
	for y, b := range s.shown {
		mark, style, count := sidebarEntry(b)
		number := span{" ", faint}
		if i := s.top + y; i < numberedBuffers {
			number.text = strconv.Itoa((i + 1) % numberedBuffers)
		}
		if b == c.Current {
			style, count.style, number.style = inverse.Bold(true), inverse, inverse
			a.part(0, y, a.width, 1).fill(' ', style)
		}
		a.write(0, y, number, span{mark + shorten(b.Title(), a.width-len(count.text)-sidebarMargin), style})
		a.write(a.width-len(count.text), y, count)
	}
}

func sidebarEntry(b *chat.Buffer) (mark string, style tcell.Style, count span) {
	if b.IsMentions() {
		return " ", accent, count
	}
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
	case b.KickedBy != "":
		style, count = faint, span{"kicked ", alert}
	case mentions > 0:
		style, count = bold, span{"@" + figure(mentions), alert}
	case b.IsChannel && !b.Joined && b.Network.Offline() == "":
		style, count = faint, span{"out ", faint}
	case b.Muted:
		style = faint
	case b.Unread.Count() > 0:
		style, count = bold, span{figure(b.Unread.Count()), normal}
	}
	return mark, style, count
}
