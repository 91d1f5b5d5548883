package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// listed returns every buffer in the order of the sidebar.
func (u *ui) listed() (all []*buffer) {
	for _, n := range u.networks {
		if n.lists() && len(u.networks) > 1 {
			continue
		}
		keys := slices.SortedFunc(maps.Keys(n.buffers), func(a, b string) int {
			return cmp.Or(cmp.Compare(n.buffers[a].rank(), n.buffers[b].rank()), strings.Compare(a, b))
		})
		all = append(all, n.server)
		for _, key := range keys {
			all = append(all, n.buffers[key])
		}
	}
	return all
}

func (b *buffer) rank() int {
	switch {
	case b.pinned:
		return 0
	case b.muted:
		return 3
	case b.channel:
		return 1
	default:
		return 2
	}
}

func (u *ui) open(b *buffer) {
	if old := u.current; old != b {
		old.sendMarker()
		old.draft, old.rule = u.editor.String(), nil
		u.editor.set(b.draft)
		if old.network != b.network {
			old.network.reportVisible(nil)
		}
		b.members.top, u.visible, u.scrolled = 0, nil, true
	}
	u.current, u.view, u.selected, u.Last, u.chosen = b, b, nil, Place{}, true
	b.fetchMembers()
}

// step opens the buffer that many places further down the sidebar.
func (u *ui) step(places int) {
	all := u.listed()
	u.open(all[(max(slices.Index(all, u.current), 0)+places+len(all))%len(all)])
}

// openUnread opens the first buffer with a mention, or else with anything unread.
func (u *ui) openUnread() {
	all := u.listed()
	for _, wanted := range []func(*buffer) bool{
		func(b *buffer) bool { return b.mentions() > 0 },
		func(b *buffer) bool { return len(b.unread) > 0 && !b.muted },
	} {
		if i := slices.IndexFunc(all, wanted); i >= 0 {
			u.open(all[i])
			return
		}
	}
	u.flash = "Nothing is unread"
}

func (u *ui) switchBuffer() {
	all := u.listed()
	slices.SortStableFunc(all, func(a, b *buffer) int { return min(b.mentions(), 1) - min(a.mentions(), 1) })
	var choices []choice
	for _, b := range all {
		label := b.title()
		if b.name != "" {
			label += "  " + b.network.name
		}
		if len(b.unread) > 0 {
			label += fmt.Sprintf("  (%d)", len(b.unread))
		}
		choices = append(choices, choice{label, func() { u.open(b) }})
	}
	u.overlay = newPicker("Go to", choices)
}

func (u *ui) drawSidebar() {
	a := u.sidebar
	if a.width == 0 {
		return
	}
	all := u.listed()
	u.shownBuffers = all[max(min(slices.Index(all, u.current)-a.height/2, len(all)-a.height), 0):]
	for y, b := range u.shownBuffers[:min(len(u.shownBuffers), a.height)] {
		mark, style, count := b.sidebarEntry()
		if b == u.current {
			style, count.style = inverse.Bold(true), inverse
			a.part(0, y, a.width, 1).fill(' ', style)
		}
		a.write(0, y, span{mark + shorten(b.title(), a.width-len(count.text)-3), style})
		a.write(a.width-len(count.text), y, count)
	}
}

func (b *buffer) sidebarEntry() (mark string, style tcell.Style, count span) {
	if b.name == "" {
		if b.network.trouble() != "" {
			count = span{"off ", alert}
		} else if len(b.network.notices) > 0 {
			count = span{"! ", alert}
		}
		return " ", accent.Bold(true), count
	}
	mark, style = "  ", normal
	if b.pinned {
		mark = " •"
	}
	figure := func(n int) string {
		if n >= pageSize {
			return "99+ "
		}
		return strconv.Itoa(n) + " "
	}
	switch mentions := b.mentions(); {
	case mentions > 0:
		style, count = bold, span{"@" + figure(mentions), alert}
	case b.muted, b.channel && !b.joined:
		style = faint
	case len(b.unread) > 0:
		style, count = bold, span{figure(len(b.unread)), normal}
	}
	return mark, style, count
}
