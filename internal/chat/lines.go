package chat

import (
	"maps"
	"slices"
	"sort"
	"time"
)

// maxLines bounds a buffer. Past it the oldest tenth is dropped.
const maxLines = 200_000

// A direction says at which end a buffer is growing.
type direction bool

const (
	newer direction = false // live messages, and pages read forwards
	older direction = true  // pages read backwards
)

// Lines holds a buffer's lines in order of time, and finds them by message id.
type Lines struct {
	list []*Line
	byID map[string]*Line
	// cleared is the oldest line to show, if the user has cleared the screen.
	cleared *Line
}

// Len returns the number of lines.
func (ls *Lines) Len() int { return len(ls.list) }

// At returns a line by its index. The oldest is 0.
func (ls *Lines) At(i int) *Line { return ls.list[i] }

// ByID returns the line with that msgid, or nil.
func (ls *Lines) ByID(id string) *Line { return ls.byID[id] }

// Index returns where l is, or -1 if it is no longer there.
func (ls *Lines) Index(l *Line) int {
	i := ls.after(l.Time) - 1
	for i >= 0 && ls.list[i] != l {
		i--
	}
	return i
}

// Last returns the newest line that matches, or nil.
func (ls *Lines) Last(matches func(*Line) bool) *Line {
	for _, l := range slices.Backward(ls.list) {
		if matches(l) {
			return l
		}
	}
	return nil
}

// recent returns the newest page, to bound searches that run at each frame or key.
func (ls *Lines) recent() []*Line { return ls.list[max(len(ls.list)-pageSize, 0):] }

// after returns the index of the first line later than t.
func (ls *Lines) after(t time.Time) int {
	return sort.Search(len(ls.list), func(i int) bool { return ls.list[i].Time.After(t) })
}

// contains reports whether l is a duplicate. A live line without an id never is.
func (ls *Lines) contains(l *Line, replayed bool) bool {
	if l.ID != "" || !replayed {
		return ls.byID[l.ID] != nil
	}
	for i := ls.after(l.Time) - 1; i >= 0 && ls.list[i].Time.Equal(l.Time); i-- {
		if other := ls.list[i]; other.Nick == l.Nick && other.Text == l.Text {
			return true
		}
	}
	return false
}

// insert puts l in its place in time. Among lines of the same time it goes last, or first if it comes from an older page.
func (ls *Lines) insert(l *Line, from direction) {
	// A membership line merges only with the neighbour that was inserted before it, since a message may yet arrive on its other side.
	i := ls.after(l.Time)
	neighbour := i - 1
	if from == older {
		i = ls.after(l.Time.Add(-1))
		neighbour = i
	}
	kept := l
	if neighbour >= 0 && neighbour < len(ls.list) && ls.list[neighbour].merge(l, from) {
		kept = ls.list[neighbour]
	} else {
		ls.list = slices.Insert(ls.list, i, l)
	}
	if l.ID != "" {
		if ls.byID == nil {
			ls.byID = map[string]*Line{}
		}
		ls.byID[l.ID] = kept
	}
}

// remove is for a line without an id.
func (ls *Lines) remove(l *Line) {
	if i := ls.Index(l); i >= 0 {
		ls.list = slices.Delete(ls.list, i, i+1)
	}
}

func (ls *Lines) removeFunc(drop func(*Line) bool) {
	ls.list = slices.DeleteFunc(ls.list, drop)
	maps.DeleteFunc(ls.byID, func(_ string, l *Line) bool { return drop(l) })
}

// endTime returns a time that puts a line last, even if the server's clock is ahead of ours.
func (ls *Lines) endTime() time.Time {
	if now := time.Now(); len(ls.list) == 0 || now.After(ls.list[len(ls.list)-1].Time) {
		return now
	}
	return ls.list[len(ls.list)-1].Time
}
