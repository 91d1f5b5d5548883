// Package delay waits for a time in a way that a context can cut short.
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
