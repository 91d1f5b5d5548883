package batcher

import (
	"slices"
	"time"

	"example.com/sluice/ircstate"
)

// A reply is a channel's WHO from its first row to its 315. It outlives an
// early release, because rows that trickle in afterwards are just as old.
type reply struct {
	channel     string
	rows        []ircstate.WhoRow // a removed row has no nick
	index       map[string]int    // of rows, by folded nick
	left        map[string]bool   // folded nicks that the channel has lost since the first row
	first, last time.Time         // arrival of the waiting rows
}

func newReply(channel string) *reply {
	return &reply{channel: channel, index: map[string]int{}, left: map[string]bool{}}
}

func (r *reply) add(now time.Time, key string, row ircstate.WhoRow) {
	if r.left[key] {
		return
	}
	if len(r.rows) == 0 {
		r.first = now
	}
	r.last = now
	if i, ok := r.index[key]; ok {
		r.rows[i] = row
		return
	}
	r.index[key] = len(r.rows)
	r.rows = append(r.rows, row)
}

// due returns when the waiting rows must go, or the zero time if there are none.
func (r *reply) due() time.Time {
	if len(r.rows) == 0 {
		return time.Time{}
	}
	return r.first.Add(min(r.last.Sub(r.first)+idleWait, maxWait))
}

func (r *reply) release() Batch {
	rows := slices.DeleteFunc(r.rows, func(row ircstate.WhoRow) bool { return row.Nick == "" })
	r.rows = nil
	clear(r.index)
	return Batch{Channel: r.channel, Rows: rows}
}

// removeNick drops the row of someone who is gone, and any that may follow.
func (r *reply) removeNick(key string) {
	if i, ok := r.index[key]; ok {
		r.rows[i] = ircstate.WhoRow{}
		delete(r.index, key)
	}
	if len(r.left) < maxRows {
		r.left[key] = true
	}
}

func (r *reply) rename(oldKey, newKey, nick string) {
	i, waiting := r.index[oldKey]
	delete(r.index, oldKey)
	r.removeNick(oldKey)
	r.removeNick(newKey) // any row there describes an earlier holder
	delete(r.left, newKey)
	if waiting {
		r.rows[i].Nick, r.index[newKey] = nick, i
	}
}

// outdate removes from a waiting row the facts that have since changed.
func (r *reply) outdate(key string, fields ircstate.WhoFields) {
	if i, ok := r.index[key]; ok {
		r.rows[i].Fields &^= fields
	}
}
