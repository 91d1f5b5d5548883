package tui

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"
)

// maxLines bounds a buffer. Past it the oldest tenth goes, and can be paged in again.
const maxLines = 200_000

// A buffer is a channel, a conversation or, if it has no name, what the server says.
type buffer struct {
	network *network
	name    string
	channel bool
	joined  bool

	pinned, muted bool
	draft         string

	lines   []*line // by time
	byID    map[string]*line
	pending []*line

	// anchor is the line at the bottom of the screen, less its last skip rows. Nil follows the newest.
	anchor *line
	skip   int

	paging
	reading
	members memberList
	typing  map[string]*timer // by nick
}

func (b *buffer) place() Place { return Place{b.network.name, b.name} }

func (b *buffer) title() string { return cmp.Or(b.name, b.network.name) }

// after returns the index of the first line later than t.
func (b *buffer) after(t time.Time) int {
	return sort.Search(len(b.lines), func(i int) bool { return b.lines[i].time.After(t) })
}

// index returns where l is, or -1.
func (b *buffer) index(l *line) int {
	i := b.after(l.time) - 1
	for i >= 0 && b.lines[i] != l {
		i--
	}
	return i
}

// holds reports whether l is there already. Without an id, only what is replayed can be a second copy.
func (b *buffer) holds(l *line, replayed bool) bool {
	if l.id != "" || !replayed {
		return b.byID[l.id] != nil
	}
	for i := b.after(l.time) - 1; i >= 0 && b.lines[i].time.Equal(l.time); i-- {
		if other := b.lines[i]; other.nick == l.nick && other.text == l.text {
			return true
		}
	}
	return false
}

// add puts l in its place in time: after others of the same time, or if early is set, before them.
func (b *buffer) add(l *line, early bool) {
	i := b.after(l.time)
	if early {
		i = b.after(l.time.Add(-1))
	}
	kept := l
	if neighbour := b.movementsAt(i, l, early); neighbour != nil {
		kept = neighbour
		kept.fold(l)
	} else {
		b.lines = slices.Insert(b.lines, i, l)
	}
	if l.id != "" {
		if b.byID == nil {
			b.byID = map[string]*line{}
		}
		b.byID[l.id] = kept
	}
	if len(b.lines) > maxLines && !early || len(b.byID) > 2*maxLines {
		b.forget(b.lines[len(b.lines)/10].time)
	}
}

// movementsAt returns the line beside index i into which l can be folded, if there is one.
// It looks only the way that l's page has come, since talk may yet arrive on the other side.
func (b *buffer) movementsAt(i int, l *line, early bool) *line {
	if !early {
		i--
	}
	if i >= 0 && i < len(b.lines) && l.kind == movementLine && b.lines[i].kind == movementLine && sameDay(l.time, b.lines[i].time) {
		return b.lines[i]
	}
	return nil
}

func sameDay(a, b time.Time) bool {
	a, b = a.Local(), b.Local()
	return a.YearDay() == b.YearDay() && a.Year() == b.Year()
}

// forget drops the lines up to t, other than our own that have not been sent.
func (b *buffer) forget(t time.Time) {
	old := func(l *line) bool { return !l.time.After(t) && !l.pending && l.failure == "" }
	b.lines, b.unread = slices.DeleteFunc(b.lines, old), slices.DeleteFunc(b.unread, old)
	maps.DeleteFunc(b.byID, func(_ string, l *line) bool { return old(l) })
	if b.anchor != nil && old(b.anchor) {
		b.anchor = nil
	}
	b.oldest, b.exhausted = timestamp(t.Add(time.Millisecond)), b.name == ""
}

func (b *buffer) remove(l *line) {
	if i := b.index(l); i >= 0 {
		b.lines = slices.Delete(b.lines, i, i+1)
	}
	b.pending = slices.DeleteFunc(b.pending, func(other *line) bool { return other == l })
	if b.anchor == l {
		b.anchor = nil
	}
}

// now returns a time that puts a line of our own making last, whatever the server's clock says.
func (b *buffer) now() time.Time {
	if now := time.Now(); len(b.lines) == 0 || now.After(b.lines[len(b.lines)-1].time) {
		return now
	}
	return b.lines[len(b.lines)-1].time
}

// report shows err, if there is one.
func (b *buffer) report(err error) {
	if err != nil {
		b.add(&line{kind: errorLine, time: b.now(), text: err.Error()}, false)
	}
}
