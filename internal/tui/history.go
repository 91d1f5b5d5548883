package tui

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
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
	b.loading = true
	target := b.name
	if verb == "BEFORE" {
		target = cmp.Or(b.filedAs, target)
	}
	n.query(wire.New("CHATHISTORY", verb, target, from, strconv.Itoa(pageSize)), func(page []engine.Message, err error) {
		b.loading = false
		if err != nil {
			b.exhausted, b.newest = true, "" // until the next connection
			return
		}
		take(slices.DeleteFunc(page, func(m engine.Message) bool { return !m.Historical }))
	})
}

func (b *buffer) synced() {
	b.joined, b.members.stale = true, true
	if b.network.bouncer {
		profile := b.network.profileOf(b.name)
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
		b.exhausted = len(page) == 0
		if b.exhausted {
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
		b.exhausted = len(page) == 0 || reference(&page[0]) == b.oldest
		if b.exhausted {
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
		if len(page) == 0 || reference(&page[len(page)-1]) == b.newest {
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

func timestamp(t time.Time) string { return "timestamp=" + t.UTC().Format(wire.TimeFormat) }
