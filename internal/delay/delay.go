// Package delay has the little that package time lacks for waiting until something is due.
package delay

import (
	"context"
	"time"
)

// Sleep returns nil after d, or ctx's error if that is done first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
