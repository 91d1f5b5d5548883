package admin

import (
	"context"
	"errors"
	"slices"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

func init() {
	Register(ReadBuffer{})
	Register(FindMessages{})
}

// excerptSize is the most lines in an [Excerpt].
const excerptSize = 100

// searchBlocks is how many blocks of history [FindMessages] reads at a time, where no index narrows the search. Tests lower it.
var searchBlocks = 1000

// An Excerpt is a part of history to read, oldest first. It leaves out what the user ignores.
type Excerpt struct {
	Lines []Line
	// Older and Newer are set if there is more in that direction.
	Older, Newer bool
	// Unsearched is set if a search has stopped early. All that is before it has yet to be searched.
	Unsearched storage.SortKey
}

// A Line is an entry with its place in its buffer, and its sender's display name if one is known.
type Line struct {
	Entry
	Key         storage.SortKey
	DisplayName string
}

// A Side says which lines to take, from a place in a buffer.
type Side uint8

// The sides. Only Around includes the line at the place itself.
const (
	Before Side = iota
	After
	Around
)

// ReadBuffer returns the lines on one side of a place in a buffer. If there are none after the place, it returns the last ones.
type ReadBuffer struct {
	Scope
	Buffer string
	Side   Side
	Place  storage.SortKey
}

// Run implements [Command].
func (c ReadBuffer) Run(_ context.Context, env Env) (e Excerpt, err error) {
	if c.Network == "" || c.Buffer == "" {
		return e, errors.New("name a network, and a channel or a person")
	}
	histories, err := Selection{User: c.User, Network: c.Network, Buffer: c.Buffer}.histories(env)
	if err != nil {
		return e, err
	}
	h := histories[0]
	buffer := h.Buffer(c.Buffer)
	hide, err := env.Bouncer.Histories.Hidden(h)
	if err != nil || buffer == nil {
		return e, err
	}
	// The older lines are those before split. One line more than is wanted shows whether there are more.
	split, wantOlder, wantNewer := c.Place, excerptSize, 0
	switch c.Side {
	case Before:
	case After:
		split.Seq++
		wantOlder, wantNewer = 0, excerptSize
	case Around:
		wantOlder, wantNewer = excerptSize/4, excerptSize-excerptSize/4
	}
	newer, err := buffer.Read(storage.Query{After: justBefore(split), Limit: wantNewer + 1, Kinds: storage.Visible, Hide: hide})
	if err != nil {
		return e, err
	}
	if len(newer) == 0 {
		wantOlder = excerptSize
	}
	older, err := buffer.Read(storage.Query{Before: split, Newest: true, Limit: wantOlder + 1, Kinds: storage.Visible, Hide: hide})
	if err != nil {
		return e, err
	}
	e.Older, e.Newer = len(older) > wantOlder, len(newer) > wantNewer
	records := slices.Concat(older[max(0, len(older)-wantOlder):], newer[:min(len(newer), wantNewer)])
	e.Lines, err = linesOf(env, h, records, func(storage.SortKey) *storage.Buffer { return buffer })
	return e, err
}

func justBefore(key storage.SortKey) storage.SortKey {
	if key.Seq == 0 {
		return storage.EndOf(key.Time - 1)
	}
	return storage.SortKey{Time: key.Time, Seq: key.Seq - 1}
}

func linesOf(env Env, h bouncer.History, records []storage.Record, bufferOf func(storage.SortKey) *storage.Buffer) ([]Line, error) {
	names, err := env.Bouncer.Histories.DisplayNames(h, records)
	lines := make([]Line, len(records))
	for i := range records {
		r := &records[i]
		lines[i] = Line{newEntry(h.Network.Name, bufferOf(r.SortKey()).Name(), r), r.SortKey(), names[r.Nick()]}
	}
	return lines, err
}

// FindMessages is [Search] one excerpt at a time. It returns the latest hits before a place, or of all if that is zero.
type FindMessages struct {
	Scope
	Buffer, Text, From string
	Before             storage.SortKey
}

// Run implements [Command].
func (c FindMessages) Run(_ context.Context, env Env) (e Excerpt, err error) {
	histories, err := Selection{User: c.User, Network: c.Network, Buffer: c.Buffer}.histories(env)
	if err != nil {
		return e, err
	}
	q := storage.Query{Before: c.Before, Newest: true, Limit: excerptSize + 1, Kinds: storage.Chat, Text: c.Text, From: c.From}
	var buffers []*storage.Buffer
	for _, h := range histories {
		buffers = append(buffers, h.Select(c.Buffer)...)
	}
	if q.After, err = storage.Horizon(buffers, q, searchBlocks); err != nil {
		return e, err
	}
	for _, h := range histories {
		if q.Hide, err = env.Bouncer.Histories.Hidden(h); err != nil {
			return e, err
		}
		records, origins, err := storage.Search(h.Select(c.Buffer), q)
		if err != nil {
			return e, err
		}
		lines, err := linesOf(env, h, records, func(key storage.SortKey) *storage.Buffer { return origins[key] })
		if err != nil {
			return e, err
		}
		e.Lines = append(e.Lines, lines...)
	}
	slices.SortStableFunc(e.Lines, func(a, b Line) int { return a.Key.Compare(b.Key) })
	first := max(0, len(e.Lines)-excerptSize)
	// Hits in different networks can share a key, and the next excerpt leaves out all that have it.
	for first > 0 && e.Lines[first-1].Key == e.Lines[first].Key {
		first--
	}
	e.Older, e.Lines = len(e.Lines) > excerptSize, e.Lines[first:]
	if !e.Older && q.After != (storage.SortKey{}) {
		e.Unsearched = storage.SortKey{Time: q.After.Time, Seq: q.After.Seq + 1}
	}
	return e, nil
}
