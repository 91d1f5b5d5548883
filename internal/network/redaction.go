package network

import (
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxRenamed is how many of the latest conversations are searched for a
// message whose sender has changed nick since.
const maxRenamed = 32

// followRedaction erases what a stored REDACT does not reach by itself: the
// further lines of a multiline message, and a private message that was filed
// under an earlier nick.
func followRedaction(n Locked, buffer string, r storage.Record) {
	m, err := ircmsg.ParseLine(r.Line)
	named := n.Network.History.Buffer(buffer)
	if r.Kind != storage.Redaction || err != nil || len(m.Params) < 2 || named == nil || n.Network.reads.Len() > maxReplays {
		return
	}
	candidates := []*storage.Buffer{named}
	if support := n.Core.State().ISupport(); !support.IsChannel(buffer) {
		others := slices.DeleteFunc(BuffersToSearch(n.Network.History, ""), func(b *storage.Buffer) bool { return b == named || support.IsChannel(b.Name()) })
		candidates = append(candidates, others[:min(len(others), maxRenamed)]...)
	}
	nw := n.Network
	holds := func(b *storage.Buffer, id string) bool {
		_, found, _ := b.Locate(id) // a record that cannot be read cannot be shown, so it needs no erasing
		return found
	}
	erase := func(b *storage.Buffer, id string, hidden bool) {
		more := storage.Record{Time: r.Time, Kind: r.Kind, Backfilled: r.Backfilled, Detached: hidden, Line: LineOf(wire.From(m.Source, m.Command, m.Params[0], id))}
		nw.Do(func(n Locked) { n.commitLocal(&more, b.Name()) })
	}
	nw.reads.Add(func() {
		id := m.Params[1]
		if place, found, _ := named.Locate(id); found {
			nw.Do(func(n Locked) { n.notices.Erase(n.bot(), mentionID(n, buffer, id, place.Time)) })
		}
		i := slices.IndexFunc(candidates, func(b *storage.Buffer) bool { return holds(b, id) })
		if i > 0 {
			erase(candidates[i], id, true) // hidden, since devices have had the server's REDACT
		}
		for part := 1; i >= 0 && holds(candidates[i], partID(id, part)); part++ {
			erase(candidates[i], partID(id, part), r.Detached)
		}
	})
}
