package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// restTime is how long the member list must stand still before its rows are reported as visible.
const restTime = 250 * time.Millisecond

// The engine knows the member list and a card by these.
const (
	listAsker metadata.Asker = iota + 1
	cardAsker
)

type member struct {
	nick, prefix string
	away         bool
	// order sorts by rank, and then by nick.
	order string
}

// A memberList is a channel's members as last read from the engine.
type memberList struct {
	sorted []member
	top    int
	// asked is set once we have sent WHO, and whole once that has ended. Nothing is shown before.
	asked, whole bool
	// stale is set if all must be read again, and changed lists those who must.
	stale   bool
	changed []string
}

func (b *buffer) fetchMembers() {
	n := b.network
	if b.members.asked || !b.joined {
		return
	}
	var id engine.RequestID
	n.client.Do(func(core *engine.Core) {
		if channel := core.State().Channel(b.name); channel != nil && channel.Synced() {
			id, b.members.asked = core.Who(channel), true
		}
	})
	// If WHO fails, NAMES has still given the nicks.
	ended := func(error) { b.members.whole, b.members.stale = b.members.asked, true }
	if id == 0 {
		ended(nil)
	} else {
		n.requests[id] = &request{take: func(*engine.Message) bool { return true }, done: ended}
	}
}

func (b *buffer) sortedMembers() []member {
	list := &b.members
	if !list.whole || !list.stale && len(list.changed) == 0 {
		return list.sorted
	}
	b.network.client.Do(func(core *engine.Core) {
		channel := core.State().Channel(b.name)
		if channel == nil {
			return
		}
		ranks, _ := core.State().ISupport().Get("PREFIX")
		ranks = cmp.Or(ranks, "@+") + " "
		describe := func(m ircstate.Member) member {
			prefix := cmp.Or(m.Prefixes, " ")[:1]
			return member{m.Name(), prefix, m.Away(), string(rune(strings.LastIndex(ranks, prefix))) + strings.ToLower(m.Name())}
		}
		if list.stale {
			list.sorted = list.sorted[:0]
			for m := range channel.Members() {
				list.sorted = append(list.sorted, describe(m))
			}
			slices.SortFunc(list.sorted, byOrder)
			return
		}
		for _, nick := range list.changed {
			list.sorted = slices.DeleteFunc(list.sorted, func(m member) bool { return m.nick == nick })
			if m, in := channel.Member(core.State().Person(nick)); in && m.Name() == nick {
				i, _ := slices.BinarySearchFunc(list.sorted, describe(m), byOrder)
				list.sorted = slices.Insert(list.sorted, i, describe(m))
			}
		}
	})
	list.stale, list.changed = false, nil
	return list.sorted
}

func byOrder(a, b member) int { return strings.Compare(a.order, b.order) }

// touch notes that nicks may have come, gone or changed. A few are mended in place, and more by reading all.
func (list *memberList) touch(nicks ...string) {
	const few = 16
	list.changed = append(list.changed, nicks...)
	if len(list.changed) > few {
		list.stale, list.changed = true, nil
	}
}

// drawMembers returns the nicks that are on screen, top first.
func (u *ui) drawMembers() (nicks []string) {
	a, b := u.roster, u.current
	if !b.channel && b.name != "" {
		return []string{b.name}
	}
	if a.width == 0 || !b.joined {
		return nil
	}
	members := b.sortedMembers()
	if !b.members.whole {
		a.write(1, 0, span{"Loading…", faint})
		return nil
	}
	b.members.top = max(min(b.members.top, len(members)-a.height+1), 0)
	shown := members[b.members.top:min(b.members.top+max(a.height-1, 0), len(members))]
	heading := strconv.Itoa(len(members)) + " here"
	if len(shown) < len(members) {
		heading = strconv.Itoa(b.members.top+1) + "–" + strconv.Itoa(b.members.top+len(shown)) + " of " + strconv.Itoa(len(members))
	}
	a.write(1, 0, span{heading, faint})
	for y, m := range shown {
		style, profile := normal, b.network.profileOf(m.nick)
		if m.away {
			style = faint.Italic(true)
		}
		x := a.write(a.write(0, y+1, span{m.prefix, accent}), y+1, u.chip(m.nick, profile)...)
		spans := signature(shorten(m.nick, a.width-x), profile, a.width-x, style)
		if len(spans) > 1 {
			spans[1].style = faint
		}
		a.write(x, y+1, spans...)
		nicks = append(nicks, m.nick)
	}
	return nicks
}

// noteVisible reports the rows on screen once they have come to rest.
func (u *ui) noteVisible(nicks []string) {
	if n := u.current.network; !slices.Equal(nicks, u.visible) {
		// People who come and go move the rows too, and must not put the report off for ever.
		u.visible = nicks
		if u.scrolled || !u.reportTimer.pending() {
			u.remainderTimer.stop()
			u.reset(&u.reportTimer, restTime, func() {
				if n == u.current.network {
					n.reportVisible(u.visible)
				}
			})
		}
	}
	u.scrolled = false
}

func (u *ui) scrollMembers(rows int) {
	u.current.members.top, u.scrolled = max(u.current.members.top+rows, 0), true
}

func (n *network) reportVisible(nicks []string) {
	// One report queues only so many, so a tall list needs another when those are done.
	count := min(len(nicks), metadata.MaxVisible)
	switch {
	case !n.ready || n.lists():
		return
	case n.sluice:
		for len(strings.Join(nicks[:count], " ")) > wire.MaxBody-len("SLUICE VISIBLE :\r\n") {
			count--
		}
		n.query(wire.New("SLUICE", "VISIBLE", strings.Join(nicks[:count], " ")), nil)
	default:
		n.client.Do(func(core *engine.Core) { core.Profiles().Visible(listAsker, nicks[:count]) })
	}
	if count > 0 && count < len(nicks) {
		n.reset(&n.remainderTimer, time.Duration(count+5)*metadata.Interval, func() {
			if n == n.current.network {
				n.reportVisible(nicks[count:])
			}
		})
	}
}

func (u *ui) pickMember() {
	n := u.current.network
	var choices []choice
	members := u.current.sortedMembers()
	n.client.Do(func(core *engine.Core) {
		for _, m := range members {
			choices = append(choices, choice{m.nick + "  " + displayName(profileIn(core, m.nick)), func() { n.showCard(m.nick) }})
		}
	})
	if len(choices) > 0 {
		u.overlay = newPicker("Whose profile?", choices)
	} else if u.current.name != "" && !u.current.channel {
		n.showCard(u.current.name)
	}
}
