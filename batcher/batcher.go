// Package batcher gathers the WHO replies (352 and 354) about a channel, so
// that they can be applied to the state as one change.
//
// A channel's rows are released at its 315. If the server trickles or never
// ends, they are released after 60 ms without a row, or a second after the
// first. A reply about one nick or a pattern is released at once.
//
// The network can change while rows wait, so the Batcher must see every live
// message: a row never undoes a PART, QUIT, NICK or other change that follows it.
//
// # Concurrency
//
// A Batcher has no goroutine or clock, and belongs to whoever owns its state.
package batcher

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// idleWait is how long rows wait for the next one.
	idleWait = 60 * time.Millisecond
	// maxWait is how long rows wait in all.
	maxWait = time.Second

	// maxRows bounds one channel's waiting rows; at the bound they are released.
	maxRows = 100_000
	// maxQueries bounds the unanswered queries; at the bound the oldest is forgotten.
	maxQueries = 64
)

// A Batch is a set of rows to apply together, with [ircstate.Tracker.ApplyWho].
type Batch struct {
	// Channel is empty for a row that answers a nick or a pattern.
	Channel string
	Rows    []ircstate.WhoRow
}

// A Batcher gathers the WHO replies of one connection. Make one with [New].
type Batcher struct {
	state   *ircstate.State
	queries []Query
	replies []*reply // in order of their first rows
}

// New returns a Batcher that reads names and modes as state does. It never changes state.
func New(state *ircstate.State) *Batcher {
	return &Batcher{state: state}
}

// Expect notes a WHO that was sent. Only that tells what a 354 holds, and
// whether a row that names a channel answers a WHO of that channel.
func (b *Batcher) Expect(q Query) {
	if len(b.queries) == maxQueries {
		b.queries = slices.Delete(b.queries, 0, 1)
	}
	b.queries = append(b.queries, q)
}

// Handle takes a live message, before it is applied to the state, and returns
// any rows that are now ready.
func (b *Batcher) Handle(now time.Time, m *ircmsg.Message) []Batch {
	switch m.Command {
	case irc.RPL_WHOREPLY, wire.RplWhoX:
		return b.gather(now, m)
	case irc.RPL_ENDOFWHO:
		return b.End(wire.Param(m, 1))
	}
	if len(b.replies) > 0 {
		b.correctRows(m)
	}
	return nil
}

// Deadline returns when [Batcher.Due] will next have rows, or the zero time if none wait.
func (b *Batcher) Deadline() time.Time {
	var next time.Time
	for _, r := range b.replies {
		if due := r.due(); !due.IsZero() && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	return next
}

// Due returns the rows that have waited long enough.
func (b *Batcher) Due(now time.Time) []Batch {
	var batches []Batch
	for _, r := range b.replies {
		if due := r.due(); !due.IsZero() && !now.Before(due) {
			batches = append(batches, r.release())
		}
	}
	return batches
}

func (b *Batcher) gather(now time.Time, m *ircmsg.Message) []Batch {
	row, name, ok := b.parse(m)
	if !ok || row.Nick == "" {
		return nil
	}
	if channel := b.state.Channel(name); channel != nil {
		name = channel.Name()
	} else if !b.state.Recovering() || !b.state.ISupport().IsChannel(name) || len(b.replies) >= maxQueries {
		return []Batch{{Rows: []ircstate.WhoRow{row}}}
	}
	r := b.replyOf(name)
	if r == nil {
		r = newReply(name)
		b.replies = append(b.replies, r)
	}
	r.add(now, b.state.Fold(row.Nick), row)
	if len(r.rows) >= maxRows {
		return []Batch{r.release()}
	}
	return nil
}

// parse returns a row and the channel whose WHO it answers, if it answers one.
func (b *Batcher) parse(m *ircmsg.Message) (row ircstate.WhoRow, channel string, ok bool) {
	if len(m.Params) == 0 {
		return row, "", false
	}
	params := m.Params[1:]
	if m.Command == irc.RPL_WHOREPLY {
		if row, channel, ok = parsePlain(params); !ok {
			return row, "", false
		}
	}
	for _, q := range b.queries {
		if m.Command == wire.RplWhoX {
			if row, channel, ok = q.parseExtended(params); !ok {
				continue
			}
		}
		switch {
		case b.state.ISupport().IsChannel(q.Mask):
			if b.state.Equal(q.Mask, channel) {
				return row, channel, true
			}
		case b.state.Equal(q.Mask, row.Nick) || strings.ContainsAny(q.Mask, "*?."):
			return row, "", true
		}
	}
	return row, channel, ok
}

// End closes the oldest WHO of mask and returns its waiting rows. A 315 does
// this by itself; call it for a WHO that was refused or timed out.
func (b *Batcher) End(mask string) []Batch {
	if i := slices.IndexFunc(b.queries, func(q Query) bool { return b.state.Equal(q.Mask, mask) }); i >= 0 {
		b.queries = slices.Delete(b.queries, i, i+1)
	}
	if r := b.replyOf(mask); r != nil {
		b.drop(r)
		return []Batch{r.release()}
	}
	// The WHO of a nick that we were not told of has been mistaken for a channel's.
	key := b.state.Fold(mask)
	for _, r := range b.replies {
		if _, ok := r.index[key]; ok && len(r.rows) == 1 {
			b.drop(r)
			return []Batch{{Rows: r.rows}}
		}
	}
	return nil
}

func (b *Batcher) replyOf(channel string) *reply {
	for _, r := range b.replies {
		if b.state.Equal(r.channel, channel) {
			return r
		}
	}
	return nil
}

func (b *Batcher) drop(r *reply) {
	b.replies = slices.DeleteFunc(b.replies, func(other *reply) bool { return other == r })
}
