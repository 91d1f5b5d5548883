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
	// head is the last record that history had by then.
	head  storage.Seq
	limit int
	byID  bool
	tries int
	// coversStart is set once the server's history is known to begin before the gap does.
	coversStart bool
	// skipped is set if the server has messages in the gap that no request can reach.
	skipped bool
}

// newFetch prepares a fetch of buffer. It reports false if the server keeps no history.
func (b *Filler) newFetch(o Owner, buffer string, until storage.Millis) (*fetch, bool) {
	support := o.ISupport()
	references, listed := support.Get("MSGREFTYPES")
	head, _ := b.cfg.History.Head()
	return &fetch{
		filler: b, online: b.online, buffer: buffer, until: until, head: head,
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
	return f.merge(wire.HistoryPage(verb, f.buffer, from, f.limit))
}

func (f *fetch) merge(request ircmsg.Message) ([]engine.Message, error) {
	replies, err := f.request(request)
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
		if f.buffer == privateGap {
			from += storage.Millis(min(o.Server().ClockOffset, 0).Milliseconds()) // it may have begun at a time from our own clock
		}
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
		case err == nil && (!f.coversStart || f.skipped):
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

// pageThrough goes on to an empty page, or to what we have heard live. A short page is not the end:
// some servers filter after they have applied the limit.
func (f *fetch) pageThrough(from storage.Millis) error {
	start, first := from, timestamp(from)
	for reference := first; ; {
		page, err := f.page("AFTER", reference)
		if _, refused := errors.AsType[*engine.ReplyError](err); refused && reference.ID != "" {
			f.byID, reference = false, timestamp(from)
			continue
		}
		if err == nil && reference == first {
			err = f.pageFromLastKnown(from, page)
		}
		if err != nil || len(page) == 0 {
			return err
		}
		f.coversStart = f.coversStart || storage.At(page[0].Time) <= from+channelOverlap && reference == first
		last := &page[len(page)-1]
		at, id := storage.At(last.Time), wire.Tag(&last.Message, "msgid")
		if err := f.pageOutOfOrder(from, page); err != nil {
			return err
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
		// One message with a wrong time must not end the fetch, or move the gap past what is missing.
		oldest := storage.At(slices.MinFunc(page, byTime).Time)
		if reference == previous || reference.ID == "" && oldest > f.until || reference.ID != "" && f.reachesLive(page) {
			return nil
		}
		if from = next; reference.ID != "" {
			from = max(oldest-1, start)
		}
		f.saveProgress(from)
	}
}

// pageOutOfOrder fetches what the next page would skip. Ergo fills a page in the order of arrival but
// continues by time, so it skips messages that arrived after a full page with a time before its last.
func (f *fetch) pageOutOfOrder(from storage.Millis, page []engine.Message) error {
	if len(page) < f.limit {
		return nil
	}
	last := &page[len(page)-1]
	end := storage.At(last.Time) + 1
	latest, err := f.page("BEFORE", timestamp(end))
	inOrder := !slices.ContainsFunc(latest, func(m engine.Message) bool { return storage.At(m.Time) < end-1 })
	if err != nil || inOrder || len(latest) < f.limit || holds(latest, wire.Tag(&last.Message, "msgid")) {
		return err
	}
	return f.pageBetween(from, end)
}

// pageBetween fetches all that is stamped between two times, in whatever order
// the server pages, by splitting the range until each part fits a page.
func (f *fetch) pageBetween(from, to storage.Millis) error {
	for {
		page, err := f.merge(wire.HistoryBetween(f.buffer, timestamp(from), timestamp(to), f.limit))
		if err != nil || len(page) < f.limit {
			return err
		}
		slices.SortFunc(page, byTime)
		ignoresBounds := storage.At(page[0].Time) < from || storage.At(page[len(page)-1].Time) > to
		if to-from < 3 || ignoresBounds {
			f.skipped = true
			return nil
		}
		// The bounds are exclusive, so the two parts overlap by a millisecond.
		median := min(max(storage.At(page[len(page)/2].Time), from+1), to-2)
		if err := f.pageBetween(from, median+1); err != nil {
			return err
		}
		from = median
	}
}

func byTime(a, b engine.Message) int { return a.Time.Compare(b.Time) }

// saveProgress moves the start of the gap, so that a later fetch goes on from there.
func (f *fetch) saveProgress(from storage.Millis) {
	f.whileOnline(func(Owner) {
		if f.filler.HasGap(f.buffer) {
			f.filler.moveGap(f.buffer, from)
		}
	})
}

// pageFromLastKnown pages by id, from the last message before the gap to the end
// of the first page by time. That page lacks whatever was stamped
// before the gap's start, as happens when the server's clock is set back.
func (f *fetch) pageFromLastKnown(from storage.Millis, first []engine.Message) error {
	id, end := f.lastKnownID(from), ""
	f.coversStart = f.coversStart || id != "" && holds(first, id)
	if len(first) > 0 {
		end = wire.Tag(&first[len(first)-1].Message, "msgid")
	}
	for f.byID && wire.IsWord(id) && id != end {
		page, err := f.page("AFTER", wire.Reference{ID: id})
		if _, refused := errors.AsType[*engine.ReplyError](err); refused {
			return nil // the server no longer knows that id
		}
		if err != nil || len(page) == 0 || holds(page, end) {
			return err
		}
		previous := id
		if id = wire.Tag(&page[len(page)-1].Message, "msgid"); id == previous {
			break
		}
	}
	return nil
}

// holds reports whether page has a message with one of ids.
func holds(page []engine.Message, ids ...string) bool {
	return slices.ContainsFunc(page, func(m engine.Message) bool { return slices.Contains(ids, wire.Tag(&m.Message, "msgid")) })
}

// lastKnownID returns the server's id of a message that history has from just before a gap, or "".
func (f *fetch) lastKnownID(from storage.Millis) string {
	known := storage.Span{Through: f.head}
	if ids := f.storedIDs(storage.Query{Arrived: known, Before: storage.EndOf(from + channelOverlap), Newest: true, Limit: 1}, false); len(ids) > 0 {
		return ids[0]
	}
	// The gap began by our own clock, and all that we have is stamped later.
	if ids := f.storedIDs(storage.Query{Arrived: known, Limit: 1}, false); len(ids) > 0 {
		return ids[0]
	}
	return ""
}

// reachesLive reports whether page holds one of the first messages that we have heard live since the gap.
func (f *fetch) reachesLive(page []engine.Message) bool {
	if f.until == storage.End.Time {
		return false
	}
	live := f.storedIDs(storage.Query{After: storage.StartOf(f.until), Arrived: storage.Span{After: f.head, Through: storage.End.Seq}, Limit: 16}, true)
	return holds(page, live...)
}

// storedIDs returns the server's ids of the messages that q selects from the buffer. If
// history cannot be read there are none, and the fetch goes by time, to an empty page.
func (f *fetch) storedIDs(q storage.Query, liveOnly bool) (ids []string) {
	history := f.filler.cfg.History
	b := history.Buffer(f.buffer)
	if b == nil || !f.byID {
		return nil
	}
	q.Kinds = storage.Chat
	q.Hide = func(r *storage.Record) bool { return !history.HasServerID(r) || liveOnly && r.Backfilled }
	records, _ := b.Read(q)
	for i := range records {
		ids = append(ids, records[i].ID)
	}
	return ids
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
		replies, err := f.request(wire.HistoryTargets(after.Time(), after.Time().AddDate(100, 0, 0), f.limit))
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
