package bouncer

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// fetchPage keeps a page within the send queue that a server allows us.
	fetchPage = 100
	// A fetch that fails for a passing reason is tried again after fetchRetry,
	// fetchTries times in all, and then on the next connection.
	fetchRetry = time.Minute
	fetchTries = 5
)

// A fetch reads one buffer from the server's history, for as long as one connection lasts.
type fetch struct {
	network *network
	online  context.Context
	buffer  string
	// until is the time from which we have heard the buffer live.
	until storage.Millis
	limit int
	byID  bool
	tries int
	// reaches is set once the server's history is known to begin before the gap does.
	reaches bool
}

// newFetch reports false if the server keeps no history.
func (n *network) newFetch(buffer string, until storage.Millis) (*fetch, bool) {
	support := n.core.State().ISupport()
	references, listed := support.Get("MSGREFTYPES")
	return &fetch{
		network: n, online: n.online, buffer: buffer, until: until,
		limit: min(support.Int("CHATHISTORY", support.Int("draft/CHATHISTORY", fetchPage)), fetchPage),
		byID:  !listed || strings.Contains(references, "msgid"),
	}, n.core.HasCap(chathistoryCap)
}

func (f *fetch) request(params ...string) ([]engine.Message, error) {
	return f.network.client.RequestBackground(f.online, "CHATHISTORY", append(params, strconv.Itoa(f.limit))...)
}

// page fetches and takes in one page, and returns the messages that count as part of it.
func (f *fetch) page(verb, reference string) ([]engine.Message, error) {
	replies, err := f.request(verb, f.buffer, reference)
	if err != nil {
		return nil, err
	}
	replies = slices.DeleteFunc(replies, func(m engine.Message) bool { return !m.Historical })
	err = f.network.takeLate(f.buffer, replies)
	return slices.DeleteFunc(replies, func(m engine.Message) bool { return m.HasTag("draft/chathistory-context") }), err
}

// recent gives a channel that is new to us its latest messages.
func (f *fetch) recent() {
	if _, err := f.page("LATEST", "*"); err != nil && f.online.Err() == nil {
		f.network.log.Debug("no recent history", "buffer", f.buffer, "err", err)
	}
}

// whileOnline runs change as the network's owner, unless the connection has
// ended: a new gap has then begun, and must not be closed along with this one.
func (f *fetch) whileOnline(change func()) {
	f.network.do(func() {
		if f.online.Err() == nil {
			change()
		}
	})
}

// run fills the buffer's gap.
func (f *fetch) run() {
	n := f.network
	var from storage.Millis
	var open bool
	f.whileOnline(func() {
		from, open = n.gaps[ircstate.ASCII.Fold(f.buffer)]
		f.reaches = f.reaches || !n.core.State().ISupport().IsChannel(f.buffer) // only a channel's gap is marked
	})
	if !open {
		return
	}
	fill := f.pageThrough
	if f.buffer == privateGap {
		fill = f.findConversations
	}
	err := fill(from)
	if err == nil && !f.reaches {
		err = f.lookBefore(from)
	}
	refusal, refused := errors.AsType[*engine.ReplyError](err)
	f.whileOnline(func() {
		f.tries++
		switch {
		case err == nil && !f.reaches:
			n.markGap(f.buffer, f.until)
		case err == nil:
			n.closeGap(f.buffer)
		case refused && wire.Param(&refusal.Reply, 1) != "MESSAGE_ERROR" || refused && f.tries == fetchTries:
			n.markGap(f.buffer, f.until)
		case f.tries < fetchTries:
			n.after(fetchRetry, func() { n.assign(&n.fetcher, f.run) })
		default:
			n.log.Warn("cannot fill a gap until the next connection", "buffer", f.buffer, "err", err)
		}
	})
}

// pageThrough goes on to an empty page, or past until. A short page is no end:
// some servers filter after they have applied the limit.
func (f *fetch) pageThrough(from storage.Millis) error {
	first := timestamp(from)
	for reference := first; ; {
		page, err := f.page("AFTER", reference)
		if _, refused := errors.AsType[*engine.ReplyError](err); refused && strings.HasPrefix(reference, "msgid=") {
			f.byID, reference = false, timestamp(from)
			continue
		}
		if err != nil || len(page) == 0 {
			return err
		}
		f.reaches = f.reaches || storage.At(page[0].Time) <= from+channelOverlap && reference == first
		last := &page[len(page)-1]
		at, id := storage.At(last.Time), wire.Tag(&last.Message, "msgid")
		if len(page) >= f.limit {
			// Ergo pages in the order of arrival and continues by time, which skips
			// what arrived after this page with an earlier time. Those end the page before.
			if _, err := f.page("BEFORE", timestamp(at+1)); err != nil {
				return err
			}
		}
		// The page may have ended among messages of one time, so the next begins just before it.
		previous, next := reference, max(at-1, from)
		switch {
		case f.byID && wire.IsWord(id):
			reference = "msgid=" + id
		case timestamp(next) == previous:
			next = max(at, from)
			reference = timestamp(next)
		default:
			reference = timestamp(next)
		}
		if at > f.until || reference == previous {
			return nil
		}
		from = next
		f.whileOnline(func() {
			if f.network.hasGap(f.buffer) {
				f.network.moveGap(f.buffer, from)
			}
		})
	}
}

// lookBefore asks for anything older than the gap. A server that has nothing
// keeps no history of the channel, or has lost or dropped the start of the gap.
func (f *fetch) lookBefore(from storage.Millis) error {
	replies, err := f.network.client.RequestBackground(f.online, "CHATHISTORY", "BEFORE", f.buffer, timestamp(from+channelOverlap), "1")
	f.reaches = slices.ContainsFunc(replies, func(m engine.Message) bool { return m.Historical })
	return err
}

// findConversations opens a gap for each private conversation that has moved since from.
func (f *fetch) findConversations(from storage.Millis) error {
	n := f.network
	found := map[string]bool{}
	for after := from; ; {
		replies, err := f.request("TARGETS", timestamp(after), timestamp(storage.At(time.Now().Add(24*time.Hour))))
		if _, refused := errors.AsType[*engine.ReplyError](err); refused {
			f.whileOnline(func() { f.fillKnownConversations(from) })
			return nil
		}
		fresh := false
		f.whileOnline(func() {
			for _, m := range replies {
				name := wire.Param(&m.Message, 1)
				at, _ := time.Parse(time.RFC3339Nano, strings.TrimPrefix(m.Text(), "timestamp="))
				if m.Command == "CHATHISTORY" && !found[name] && len(found) < storage.MaxBuffers {
					found[name], fresh, after = true, true, max(after, storage.At(at)-1)
					n.fillConversation(name, from)
				}
			}
		})
		if err != nil || !fresh || len(replies) < f.limit {
			return err
		}
	}
}

// fillKnownConversations is for a server that will not list them.
func (f *fetch) fillKnownConversations(from storage.Millis) {
	const active = 7 * 24 * time.Hour
	for _, b := range f.network.history.Buffers(0) {
		if _, spoken := b.Times(); spoken > from-storage.Millis(active.Milliseconds()) {
			f.network.fillConversation(b.Name(), from)
		}
	}
}

func (n *network) fillConversation(name string, from storage.Millis) {
	if wire.Word(name) != storage.ServerBuffer && !n.core.State().ISupport().IsChannel(name) {
		n.openGap(name, from)
		n.fill(name, storage.End.Time)
	}
}
