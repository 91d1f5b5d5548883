package chat

import (
	"cmp"
	"slices"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	pageSize = 100
	// readAhead is how many lines from either end of a buffer the next page is fetched.
	readAhead = pageSize / 4
	// conversationAge is how recent a private conversation must be to get a buffer on connecting.
	conversationAge = 14 * 24 * time.Hour
)

// History pages a buffer's lines in from the server, with CHATHISTORY.
type History struct {
	// Loading is set while a page is on its way.
	Loading bool

	buffer *Buffer
	// oldest is the first message that paging has brought. A live one that came late may be before it.
	oldest    wire.Reference
	exhausted bool
	// newest is set only in the context of a search result, while more may follow it.
	newest wire.Reference
	// formerName is the nick under which the earlier history is stored, if the person has changed it.
	formerName string
}

// Showing says which lines are on screen, by index, so that more are fetched before the user reaches an end.
func (h *History) Showing(top, bottom int) {
	if h.buffer.Lines.Len()-bottom < readAhead {
		h.fetchNewer()
	}
	if top <= readAhead {
		h.fetchOlder()
	}
}

func referenceTo(m *engine.Message) wire.Reference { return wire.ReferenceTo(&m.Message, m.Time) }

// fetch asks for one page, and gives it to use unless that fails.
func (h *History) fetch(verb, target string, from wire.Reference, use func([]engine.Message)) {
	n := h.buffer.Network
	if !n.conn.hasCap(chathistoryCap) || !n.ready || n.unbound() {
		return
	}
	h.Loading = true
	n.conn.query(wire.HistoryPage(verb, target, from, pageSize), func(page []engine.Message, err error) {
		h.Loading = false
		if err != nil {
			h.exhausted, h.newest = true, wire.Reference{} // until the next connection
			return
		}
		use(slices.DeleteFunc(page, func(m engine.Message) bool { return !m.Historical }))
	})
}

func (h *History) addAll(page []engine.Message) {
	for i := range page {
		h.buffer.receive(&page[i], newer)
	}
}

// fetchLatest brings a buffer up to date, when it is new or we have reconnected.
func (h *History) fetchLatest() {
	b := h.buffer
	b.Unread.fetchMarker()
	continues := h.oldest != wire.Reference{}
	h.fetch("LATEST", b.Name, wire.Reference{}, func(page []engine.Message) {
		if h.exhausted = len(page) == 0; h.exhausted {
			return
		}
		// If the page does not reach back to the lines that we have, they are dropped, so that there is no hidden gap.
		if first := newLine(b.Network, &page[0]); continues && len(page) >= pageSize/2 && (first == nil || !b.Lines.contains(first, true)) {
			b.dropUntil(page[0].Time.Add(-time.Millisecond))
			continues = false
		}
		if !continues {
			h.oldest = referenceTo(&page[0])
		}
		h.addAll(page)
	})
}

// fetchOlder takes only an empty page for the start of history, since servers may send short ones.
func (h *History) fetchOlder() {
	b := h.buffer
	if h.Loading || h.exhausted || h.oldest == (wire.Reference{}) || b.Lines.Len() > maxLines {
		return
	}
	h.fetch("BEFORE", cmp.Or(h.formerName, b.Name), h.oldest, func(page []engine.Message) {
		if h.exhausted = len(page) == 0 || referenceTo(&page[0]) == h.oldest; h.exhausted {
			return
		}
		h.oldest = referenceTo(&page[0])
		for i := range slices.Backward(page) {
			b.receive(&page[i], older)
		}
		// Reactions and redactions are applied again, in order, now that the lines they refer to are there.
		h.addAll(slices.DeleteFunc(page, func(m engine.Message) bool { return m.Command != "TAGMSG" && m.Command != "REDACT" }))
	})
}

func (h *History) fetchNewer() {
	if h.Loading || h.newest == (wire.Reference{}) {
		return
	}
	h.fetch("AFTER", h.buffer.Name, h.newest, func(page []engine.Message) {
		if len(page) == 0 || referenceTo(&page[len(page)-1]) == h.newest {
			h.newest = wire.Reference{}
			return
		}
		h.newest = referenceTo(&page[len(page)-1])
		h.addAll(page)
	})
}

// fetchAround fills an empty buffer with the page around a message, and calls done if that gave any line.
func (h *History) fetchAround(at wire.Reference, done func()) {
	h.fetch("AROUND", h.buffer.Name, at, func(page []engine.Message) {
		if h.addAll(page); h.buffer.Lines.Len() > 0 {
			h.oldest, h.newest = referenceTo(&page[0]), referenceTo(&page[len(page)-1])
			done()
		}
	})
}

// findConversations makes a buffer for each recent private conversation. On a server without history, done is never called.
func findConversations(n *Network, done func()) {
	if !n.conn.hasCap(chathistoryCap) {
		return
	}
	now := time.Now()
	n.conn.query(wire.HistoryTargets(now.Add(24*time.Hour), now.Add(-conversationAge), pageSize), func(replies []engine.Message, _ error) {
		for i := range replies {
			if name, _, ok := wire.ParseHistoryTarget(&replies[i].Message); ok && name != "*" && !n.IsChannel(name) {
				n.Buffer(name)
			}
		}
		done()
	})
}
