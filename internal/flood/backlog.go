package flood

import (
	"slices"
	"time"

	"example.com/sluice/internal/delay"
)

// A Backlog estimates what a server has yet to read, where no reply shows it.
type Backlog struct {
	// Cost is how long the server takes over a line.
	Cost func(Line) time.Duration
	// Lag is allowed on top of that.
	Lag time.Duration

	drained time.Time
	unread  []UnreadLine
}

// An UnreadLine is one that the server may not have read before ReadAt.
type UnreadLine struct {
	Bytes  int
	ReadAt time.Time
}

// Sent counts a line that has gone.
func (b *Backlog) Sent(now time.Time, line Line) {
	b.unread = slices.DeleteFunc(b.unread, func(l UnreadLine) bool { return !l.ReadAt.After(now) })
	b.drained = delay.Later(b.drained, now).Add(b.Cost(line))
	b.unread = append(b.unread, UnreadLine{line.Bytes + line.TagBytes, b.drained.Add(b.Lag)})
}

// Below returns from when no more than limit bytes are unread.
func (b *Backlog) Below(now time.Time, limit int) time.Time {
	total := 0
	for _, l := range slices.Backward(b.unread) {
		total += l.Bytes
		if total > limit {
			return delay.Later(now, l.ReadAt)
		}
	}
	return now
}
