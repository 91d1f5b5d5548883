package rig

import (
	"strings"
	"testing"
	"time"
)

const pollInterval = 20 * time.Millisecond

// AwaitText calls read until its result contains text, and returns that result.
func AwaitText(tb testing.TB, text string, read func() string) (got string) {
	tb.Helper()
	found := poll(func() bool {
		got = read()
		return strings.Contains(got, text)
	})
	if !found {
		tb.Fatalf("waiting for %q: %v; last saw:\n%s", text, errTimeout, got)
	}
	return got
}

// AwaitCount waits until count returns at least want. It gives up only when
// the count has stopped growing, so it suits work that a server throttles.
func AwaitCount(tb testing.TB, what string, want int, count func() int) {
	tb.Helper()
	for got := count(); got < want; got = count() {
		if !poll(func() bool { return count() > got }) {
			tb.Fatalf("waiting for %d %s: %v at %d", want, what, errTimeout, got)
		}
	}
}

// poll is for what gives no sign of having changed. It reports whether done held in time.
func poll(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
