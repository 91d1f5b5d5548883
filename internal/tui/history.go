package tui

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
)

const (
	pageSize = 100
	// conversationAge is how far back private conversations are opened.
	conversationAge = 14 * 24 * time.Hour
)

// paging is where a buffer stands in the server's history.
type paging struct {
	// oldest refers to the first message that paging has brought. A late message may stand before it.
	oldest             string
	loading, exhausted bool
	// filedAs is the nick under which earlier history is, if that has changed since.
	filedAs string
	// newest is set in the context of a search result, while there may be more after it.
	newest string
}

func reference(m *engine.Message) string {
	if id := wire.Tag(&m.Message, "msgid"); wire.IsWord(id) {
		return "msgid=" + id
	}
	return timestamp(m.Time)
}

// page fetches one page, and gives it to take unless that fails.
func (b *buffer) page(verb, from string, take func([]engine.Message)) {
	n := b.network
	if !n.has(chathistoryCap) || !n.ready || n.lists() {
		return
	}
	target := b.name
	if b.loading = true; verb == "BEFORE" {
		target = cmp.Or(b.filedAs, target)
	}
	n.query(wire.New("CHATHISTORY", verb, target, from, strconv.Itoa(pageSize)), func(page []engine.Message, err error) {
		if b.loading = false; err != nil {
			b.exhausted, b.newest = true, "" // until the next connection
			return
		}
		take(slices.DeleteFunc(page, func(m engine.Message) bool { return !m.Historical }))
	})
}

func (b *buffer) synced() {
	b.joined, b.members.stale = true, true
	if profile := b.network.profileOf(b.name); b.network.bouncer {
		b.pinned, b.muted = profile.Get(pinnedKey) == "1", profile.Get(mutedKey) == "1"
	}
	if b == b.network.current {
		b.fetchMembers()
	}
	b.fetchLatest()
}

// fetchLatest brings a buffer up to date, when it is new or we have been away.
func (b *buffer) fetchLatest() {
	n := b.network
	if n.has(markerCap) && !b.channel && !n.lists() { // a channel's marker comes with its JOIN
		n.query(wire.New("MARKREAD", b.name), func(replies []engine.Message, _ error) {
			for i := range replies {
				b.noteMarker(&replies[i])
			}
		})
	}
	had := b.oldest != ""
	b.page("LATEST", "*", func(page []engine.Message) {
		if b.exhausted = len(page) == 0; b.exhausted {
			return
		}
		// If the page does not reach back to what we have, that is dropped rather than leave a hole.
		if first := n.lineOf(&page[0]); had && len(page) >= pageSize/2 && (first == nil || !b.holds(first, true)) {
			b.forget(page[0].Time.Add(-time.Millisecond))
			had = false
		}
		if !had {
			b.oldest = reference(&page[0])
		}
		b.takeAll(page)
	})
}

func (b *buffer) takeAll(page []engine.Message) {
	for i := range page {
		b.take(&page[i], false)
	}
}

// fetchEarlier goes on to an empty page: a short one is no end.
func (b *buffer) fetchEarlier() {
	if b.loading || b.exhausted || b.oldest == "" || len(b.lines) > maxLines {
		return
	}
	b.page("BEFORE", b.oldest, func(page []engine.Message) {
		if b.exhausted = len(page) == 0 || reference(&page[0]) == b.oldest; b.exhausted {
			return
		}
		b.oldest = reference(&page[0])
		// Lines go in from the last, and then what refers to them from the first.
		for i := range slices.Backward(page) {
			b.take(&page[i], true)
		}
		b.takeAll(slices.DeleteFunc(page, func(m engine.Message) bool { return m.Command != "TAGMSG" && m.Command != "REDACT" }))
	})
}

func (b *buffer) fetchLater() {
	if b.loading || b.newest == "" {
		return
	}
	b.page("AFTER", b.newest, func(page []engine.Message) {
		if last := b.newest; len(page) == 0 || reference(&page[len(page)-1]) == last {
			b.newest = ""
			return
		}
		b.newest = reference(&page[len(page)-1])
		b.takeAll(page)
	})
}

func (n *network) findConversations() {
	if !n.has(chathistoryCap) {
		return
	}
	now := time.Now()
	n.query(wire.New("CHATHISTORY", "TARGETS", timestamp(now.Add(24*time.Hour)), timestamp(now.Add(-conversationAge)), strconv.Itoa(pageSize)),
		func(replies []engine.Message, _ error) {
			for _, m := range replies {
				if name := wire.Param(&m.Message, 1); m.Command == "CHATHISTORY" && wire.Word(name) != "*" && !n.isChannel(name) {
					n.buffer(name)
				}
			}
			// A bouncer has sent its JOINs by now.
			n.closeLeft()
			n.openFirstChannel()
		})
}

func (n *network) search(text string) error {
	if !n.has(searchCap) {
		return errors.New("this server cannot search; a bouncer such as Sluice can")
	}
	attrs := "text=" + ircmsg.EscapeTagValue(text)
	if !n.sluice { // soju searches only one buffer at a time
		if n.current.name == "" {
			return errors.New("open the channel or conversation to search")
		}
		attrs += ";in=" + ircmsg.EscapeTagValue(n.current.name)
	}
	n.flash = "Searching…"
	n.query(wire.New("SEARCH", attrs), func(results []engine.Message, err error) {
		var choices []choice
		for _, m := range slices.Backward(results) {
			if l := n.lineOf(&m); l != nil && l.isTalk() {
				name := wire.Param(&m.Message, 0)
				if n.mapping.Equal(name, n.nick) {
					name = l.nick
				}
				label := m.Time.Local().Format("2006-01-02 15:04") + "  " + name + "  " + l.nick + ": " + plain(l.text)
				choices = append(choices, choice{label, func() { n.showContext(name, &m) }})
			}
		}
		switch n.flash = ""; {
		case err != nil:
			n.flash = "The search failed: " + reason(err)
		case len(choices) == 0:
			n.flash = "Nothing matches " + text
		default:
			n.overlay = newPicker("Results for "+text, choices)
		}
	})
	return nil
}

// showContext shows the history around a message in a buffer of its own, which leaves no hole in the real one.
func (n *network) showContext(name string, m *engine.Message) {
	home := n.buffer(name)
	n.open(home)
	b := &buffer{network: n, name: home.name, channel: home.channel}
	b.seen = time.Now().Add(24 * time.Hour) // nothing in it is news
	n.view = b
	b.page("AROUND", reference(m), func(page []engine.Message) {
		if b.takeAll(page); len(b.lines) == 0 || n.view != b {
			return
		}
		b.oldest, b.newest = reference(&page[0]), reference(&page[len(page)-1])
		n.selected = cmp.Or(b.byID[wire.Tag(&m.Message, "msgid")], b.lines[max(b.after(m.Time)-1, 0)])
		b.anchor = n.selected
		n.scroll(n.timeline.height / 2)
	})
}
