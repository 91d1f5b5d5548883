package tui

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"
)

// maxLines bounds a buffer. Past it the oldest tenth goes, and can be paged in again.
const maxLines = 200_000

type lineKind uint8

const (
	chatLine lineKind = iota
	actionLine
	noticeLine
	movementLine // joins, parts, quits and nick changes, folded
	infoLine
	errorLine
)

// A line is one entry of a buffer. Its strings are as they came, and are made safe when drawn.
type line struct {
	kind       lineKind
	id         string
	time       time.Time
	nick, text string
	replyTo    string
	own        bool
	mention    bool
	redacted   bool
	// pending is set until the server has confirmed our message, and failure says why it never will.
	pending   bool
	failure   string
	reactions []reaction
	movements map[string]*tally // by verb
}

type reaction struct {
	text, nick string
}

// A tally counts people, and names the first few.
type tally struct {
	count int
	names []string
}

func (l *line) isTalk() bool { return l.kind <= noticeLine }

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

func (l *line) fold(other *line) {
	const named = 3
	for verb, theirs := range other.movements {
		if ours := l.movements[verb]; ours == nil {
			l.movements[verb] = theirs
		} else if !slices.Contains(ours.names, theirs.names[0]) {
			if ours.count++; len(ours.names) < named {
				ours.names = append(ours.names, theirs.names[0])
			}
		}
	}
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
	if b.pending = slices.DeleteFunc(b.pending, func(other *line) bool { return other == l }); b.anchor == l {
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

// listed returns every buffer in the order of the sidebar.
func (u *ui) listed() (all []*buffer) {
	rank := func(b *buffer) int {
		return slices.Index([]bool{b.pinned, !b.muted && b.channel, !b.muted, true}, true)
	}
	for _, n := range u.networks {
		if n.lists() && len(u.networks) > 1 {
			continue
		}
		keys := slices.SortedFunc(maps.Keys(n.buffers), func(a, b string) int {
			return cmp.Or(cmp.Compare(rank(n.buffers[a]), rank(n.buffers[b])), strings.Compare(a, b))
		})
		all = append(all, n.server)
		for _, key := range keys {
			all = append(all, n.buffers[key])
		}
	}
	return all
}

func (u *ui) open(b *buffer) {
	if old := u.current; old != b {
		old.sendMarker()
		old.draft, old.rule = u.editor.String(), nil
		u.editor.set(b.draft)
		if old.network != b.network {
			old.network.reportVisible(nil)
		}
		b.members.top, u.visible, u.scrolled = 0, nil, true
	}
	u.current, u.view, u.selected, u.Last, u.chosen = b, b, nil, Place{}, true
	b.fetchMembers()
}

// step opens the buffer that many places further down the sidebar.
func (u *ui) step(places int) {
	all := u.listed()
	u.open(all[(max(slices.Index(all, u.current), 0)+places+len(all))%len(all)])
}

// openUnread opens the first buffer with a mention, or else with anything unread.
func (u *ui) openUnread() {
	all := u.listed()
	for _, wanted := range []func(*buffer) bool{
		func(b *buffer) bool { return b.mentions() > 0 },
		func(b *buffer) bool { return len(b.unread) > 0 && !b.muted },
	} {
		if i := slices.IndexFunc(all, wanted); i >= 0 {
			u.open(all[i])
			return
		}
	}
	u.flash = "Nothing is unread"
}
