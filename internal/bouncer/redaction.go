package bouncer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxRenamed is how many of the latest conversations are searched for a
// message whose sender has changed nick since.
const maxRenamed = 32

// partID is the id of a line of a multiline message, after the first.
func partID(id string, part int) string { return id + "." + strconv.Itoa(part) }

// wholeID undoes partID. A server's own id may have the same form.
func wholeID(id string) string {
	if whole, ok := strings.CutSuffix(strings.TrimRight(id, "0123456789"), "."); ok {
		return whole
	}
	return id
}

func (d *device) handleRedact(r *reply, m *ircmsg.Message) {
	d.withServerID(r, m.Params[0], m.Params[1], func(id string) {
		m.Params[1] = id
		d.forward(r, m)
	})
}

// withServerID goes on with the id by which the server knows a message of a
// buffer. For a line of a multiline message, that is the id of the whole.
func (d *device) withServerID(r *reply, buffer, id string, proceed func(id string)) {
	var b *storage.Buffer
	if wholeID(id) != id {
		b = d.network.history.Buffer(buffer)
	}
	if b == nil {
		proceed(id)
		return
	}
	r.later = true
	d.chore = func() {
		part, hasPart, _ := b.Locate(id) // what cannot be read goes as it is
		if whole, hasWhole, _ := b.Locate(wholeID(id)); hasPart && hasWhole && whole.Time == part.Time {
			id = wholeID(id)
		}
		d.do(func() {
			r.later = false
			proceed(id)
			if !r.later {
				r.end()
			}
		})
	}
}

// followRedaction erases what a stored REDACT does not reach by itself: the
// further lines of a multiline message, and a private message that was filed
// under an earlier nick.
func (n *network) followRedaction(buffer string, r storage.Record) {
	m, err := ircmsg.ParseLine(r.Line)
	named := n.history.Buffer(buffer)
	if r.Kind != storage.Redaction || err != nil || len(m.Params) < 2 || named == nil || len(n.sifter.jobs) > maxUnsifted {
		return
	}
	candidates := []*storage.Buffer{named}
	if support := n.core.State().ISupport(); !support.IsChannel(buffer) {
		others := slices.DeleteFunc(searchOrder(n.history, ""), func(b *storage.Buffer) bool { return b == named || support.IsChannel(b.Name()) })
		candidates = append(candidates, others[:min(len(others), maxRenamed)]...)
	}
	holds := func(b *storage.Buffer, id string) bool {
		_, found, _ := b.Locate(id) // what cannot be read cannot be shown either
		return found
	}
	erase := func(b *storage.Buffer, id string, quiet bool) {
		more := storage.Record{Time: r.Time, Kind: r.Kind, Backfilled: r.Backfilled, Detached: quiet, Line: lineOf(wire.From(m.Source, m.Command, m.Params[0], id))}
		n.do(func() {
			n.history.Append(&more, b.Name())
			n.broadcast(&more, nil)
		})
	}
	n.assign(&n.sifter, func() {
		id := m.Params[1]
		if place, found, _ := named.Locate(id); found {
			n.do(func() { n.forgetMention(buffer, id, place.Time) })
		}
		i := slices.IndexFunc(candidates, func(b *storage.Buffer) bool { return holds(b, id) })
		if i > 0 {
			erase(candidates[i], id, true) // devices have been told
		}
		for part := 1; i >= 0 && holds(candidates[i], partID(id, part)); part++ {
			erase(candidates[i], partID(id, part), r.Detached)
		}
	})
}
