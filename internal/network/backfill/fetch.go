package backfill

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// fetchPage keeps a page within the send queue that a server allows us.
	fetchPage = 100
	// A fetch that fails for a temporary reason is tried again after fetchRetry,
	// fetchTries times in all, and then on the next connection.
	fetchRetry = time.Minute
	fetchTries = 5
)

// A fetch reads one buffer from the server's history, for as long as one connection lasts.
type fetch struct {
	filler *Filler
	online context.Context
	buffer string
	// until is the time from which we have heard the buffer live.
	until storage.Millis
	limit int
	byID  bool
	tries int
	// coversStart is set once the server's history is known to begin before the gap does.
	coversStart bool
}

// newFetch prepares a fetch of buffer. It reports false if the server keeps no history.
func (b *Filler) newFetch(o Owner, buffer string, until storage.Millis) (*fetch, bool) {
	support := o.ISupport()
	references, listed := support.Get("MSGREFTYPES")
	return &fetch{
		filler: b, online: b.online, buffer: buffer, until: until,
		limit: min(support.Int("CHATHISTORY", support.Int("draft/CHATHISTORY", fetchPage)), fetchPage),
		byID:  !listed || strings.Contains(references, "msgid"),
	}, o.HasCap(Cap)
}

func timestamp(t storage.Millis) wire.Reference { return wire.Reference{Time: t.Time()} }

func (f *fetch) request(m ircmsg.Message) ([]engine.Message, error) {
	return f.filler.cfg.Upstream.Request(f.online, m)
}

// page fetches and merges one page, and returns the messages that count towards its limit.
func (f *fetch) page(verb string, from wire.Reference) ([]engine.Message, error) {
	replies, err := f.request(wire.HistoryPage(verb, f.buffer, from, f.limit))
	if err != nil {
		return nil, err
	}
	replies = slices.DeleteFunc(replies, func(m engine.Message) bool { return !m.Historical })
	err = f.filler.cfg.Upstream.Merge(f.buffer, replies)
	return slices.DeleteFunc(replies, func(m engine.Message) bool { return m.HasTag(ContextTag) }), err
}

// recent gives a channel that is new to us its latest messages.
func (f *fetch) recent() {
	if _, err := f.page("LATEST", wire.Reference{}); err != nil && f.online.Err() == nil {
		f.filler.cfg.Log.Debug("no recent history", "buffer", f.buffer, "err", err)
	}
}

// whileOnline runs change with the lock held, unless the connection has ended:
// a new gap has then begun, and must not be closed along with this one.
func (f *fetch) whileOnline(change func(Owner)) {
	f.filler.cfg.Upstream.Do(func(o Owner) {
		if f.online.Err() == nil {
			change(o)
		}
	})
}

// run fills the buffer's gap.
func (f *fetch) run() {
	b := f.filler
	var from storage.Millis
	var open bool
	f.whileOnline(func(o Owner) {
		from, open = b.gaps[ircstate.ASCII.Fold(f.buffer)]
		f.coversStart = f.coversStart || !o.ISupport().IsChannel(f.buffer) // only a channel's gap is marked
	})
	if !open {
		return
	}
	fill := f.pageThrough
	if f.buffer == privateGap {
		fill = f.findConversations
	}
	err := fill(from)
	if err == nil && !f.coversStart {
		err = f.lookBefore(from)
	}
	refusal, refused := errors.AsType[*engine.ReplyError](err)
	f.whileOnline(func(o Owner) {
		f.tries++
		switch {
		case err == nil && !f.coversStart:
			b.giveUp(o, f.buffer, f.until)
		case err == nil:
			b.CloseGap(f.buffer)
		case refused && wire.Param(&refusal.Reply, 1) != "MESSAGE_ERROR" || refused && f.tries == fetchTries:
			b.giveUp(o, f.buffer, f.until)
		case f.tries < fetchTries:
			o.After(fetchRetry, func() { b.fetches.Add(f.run) })
		default:
			b.cfg.Log.Warn("cannot fill a gap until the next connection", "buffer", f.buffer, "err", err)
		}
	})
}

// pageThrough goes on to an empty page, or past until. A short page is not the end:
// some servers filter after they have applied the limit.
func (f *fetch) pageThrough(from storage.Millis) error {
	first := timestamp(from)
	for reference := first; ; {
		page, err := f.page("AFTER", reference)
		if _, refused := errors.AsType[*engine.ReplyError](err); refused && reference.ID != "" {
			f.byID, reference = false, timestamp(from)
			continue
		}
		if err != nil || len(page) == 0 {
			return err
		}
		f.coversStart = f.coversStart || storage.At(page[0].Time) <= from+channelOverlap && reference == first
		last := &page[len(page)-1]
		at, id := storage.At(last.Time), wire.Tag(&last.Message, "msgid")
		if len(page) >= f.limit {
			// Ergo pages in the order of arrival and continues by time, which skips
			// messages that arrived after this page with an earlier time. A BEFORE returns those.
			if _, err := f.page("BEFORE", timestamp(at+1)); err != nil {
				return err
			}
		}
		// The page may have ended among messages of one time, so the next begins just before it.
		previous, next := reference, max(at-1, from)
		switch {
		case f.byID && wire.IsWord(id):
			reference = wire.Reference{ID: id}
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
		f.whileOnline(func(Owner) {
			if f.filler.HasGap(f.buffer) {
				f.filler.moveGap(f.buffer, from)
			}
		})
	}
}

// lookBefore asks for anything older than the gap. A server that has nothing
// keeps no history of the channel, or has lost or dropped the start of the gap.
func (f *fetch) lookBefore(from storage.Millis) error {
	replies, err := f.request(wire.HistoryPage("BEFORE", f.buffer, timestamp(from+channelOverlap), 1))
	f.coversStart = slices.ContainsFunc(replies, func(m engine.Message) bool { return m.Historical })
	return err
}

// findConversations opens a gap for each private conversation that has had a message since from.
func (f *fetch) findConversations(from storage.Millis) error {
	b := f.filler
	found := map[string]bool{}
	for after := from; ; {
		replies, err := f.request(wire.HistoryTargets(after.Time(), time.Now().Add(24*time.Hour), f.limit))
		if _, refused := errors.AsType[*engine.ReplyError](err); refused {
			f.whileOnline(func(o Owner) { f.fillKnownConversations(o, from) })
			return nil
		}
		fresh := false
		f.whileOnline(func(o Owner) {
			for _, m := range replies {
				name, at, ok := wire.ParseHistoryTarget(&m.Message)
				if ok && !found[name] && len(found) < storage.MaxBuffers {
					found[name], fresh, after = true, true, max(after, storage.At(at)-1)
					b.fillConversation(o, name, from)
				}
			}
		})
		if err != nil || !fresh || len(replies) < f.limit {
			return err
		}
	}
}

// fillKnownConversations guesses from our own history, for a server that refuses TARGETS.
func (f *fetch) fillKnownConversations(o Owner, from storage.Millis) {
	const active = 7 * 24 * time.Hour
	for _, b := range f.filler.cfg.History.Buffers(0) {
		if _, lastMessage := b.Times(); lastMessage > from-storage.Millis(active.Milliseconds()) {
			f.filler.fillConversation(o, b.Name(), from)
		}
	}
}
