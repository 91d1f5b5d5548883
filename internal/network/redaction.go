package network

import (
	"maps"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// maxRenamed is how many of the latest conversations are searched for a
	// message whose sender has changed nick since.
	maxRenamed = 32
	// maxRedactions bounds those that wait to be followed. A further one erases only the message that it names.
	maxRedactions = 200_000
)

// redactions erases what a stored REDACT does not reach by itself: a notice that quotes
// the message, the further lines of a multiline message, and a private message that was
// filed under an earlier nick. Those that arrive together share one search of history.
type redactions struct {
	waiting map[*storage.Buffer]map[string]redaction // by the id that each names
	count   int
}

// A redaction is a stored REDACT.
type redaction struct {
	record         storage.Record
	source, target string
}

// follow takes a record that has been committed to buffer, and acts if it is a REDACT.
func (rs *redactions) follow(n Locked, buffer string, r *storage.Record) {
	if r.Kind != storage.Redaction {
		return
	}
	if rs.count >= maxRedactions {
		n.Notices.countOverflow(n, redactionOverflow)
		return
	}
	m, err := ircmsg.ParseLine(r.Line)
	named := n.Network.History.Buffer(buffer)
	if err != nil || len(m.Params) < 2 || named == nil {
		return
	}
	if nw := n.Network; rs.waiting == nil {
		rs.waiting = map[*storage.Buffer]map[string]redaction{}
		nw.reads.Add(func() { rs.followWaiting(nw) })
	}
	if rs.waiting[named] == nil {
		rs.waiting[named] = map[string]redaction{}
	}
	rs.waiting[named][m.Params[1]] = redaction{*r, m.Source, m.Params[0]}
	rs.count++
}

// followWaiting runs without the lock.
func (rs *redactions) followWaiting(nw *Network) {
	var waiting map[*storage.Buffer]map[string]redaction
	nw.Do(func(Locked) { waiting, rs.waiting, rs.count = rs.waiting, nil, 0 })
	for named, byID := range waiting {
		candidates := []*storage.Buffer{named}
		nw.Do(func(n Locked) {
			if support := n.Core.State().ISupport(); !support.IsChannel(named.Name()) {
				others := slices.DeleteFunc(BuffersToSearch(nw.History, ""), func(b *storage.Buffer) bool { return b == named || support.IsChannel(b.Name()) })
				candidates = append(candidates, others[:min(len(others), maxRenamed)]...)
			}
		})
		for _, b := range candidates {
			if len(byID) > 0 {
				followIn(nw, b, b == named, byID)
			}
		}
	}
}

// followIn follows those of byID whose messages are in b, and deletes them from byID. named is set if the REDACTs are in b too.
func followIn(nw *Network, b *storage.Buffer, named bool, byID map[string]redaction) {
	locate := func(ids []string) map[string]storage.SortKey {
		found, _ := b.LocateAll(ids) // a record that cannot be read cannot be shown, so it needs no erasing
		return found
	}
	wanted := slices.Collect(maps.Keys(byID))
	for id := range byID {
		wanted = append(wanted, partID(id, 1))
	}
	found := locate(wanted)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		key, ok := found[id]
		if !ok {
			continue
		}
		r := byID[id]
		delete(byID, id)
		if named {
			nw.Do(func(n Locked) { n.Notices.list.Erase(bot{n}, mentionID(n, b.Name(), id, key.Time)) })
		} else {
			r.erase(nw, b, id, true) // hidden, since devices have had the server's REDACT
		}
		_, more := found[partID(id, 1)]
		for part := 1; more; part++ {
			r.erase(nw, b, partID(id, part), r.record.Detached)
			more = len(locate([]string{partID(id, part+1)})) > 0
		}
	}
}

// erase commits a REDACT like r, of another id or in another buffer.
func (r redaction) erase(nw *Network, b *storage.Buffer, id string, hidden bool) {
	more := storage.Record{
		Time: r.record.Time, Kind: storage.Redaction, Backfilled: r.record.Backfilled, Detached: hidden,
		Line: LineOf(wire.From(r.source, "REDACT", r.target, id)),
	}
	nw.Do(func(n Locked) { n.commitLocal(&more, b.Name()) })
}
