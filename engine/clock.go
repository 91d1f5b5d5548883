package engine

import "time"

// sooner returns the earlier of two deadlines, where the zero time means never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// doubled returns a wait that starts at first and has doubled n times, up to last.
func doubled(first, last time.Duration, n int) time.Duration {
	const enough = 16 // and too few to overflow
	return min(first<<min(n, enough), last)
}
