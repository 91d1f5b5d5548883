package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/quirks"
)

const (
	// The wait before reconnecting doubles from firstRetry to lastRetry. It
	// starts over only after stableAfter, since a server that floods us off
	// does so well after welcoming us.
	firstRetry  = time.Second
	lastRetry   = 5 * time.Minute
	stableAfter = 5 * time.Minute
	// Servers turn away an address that keeps connecting: Solanum does at the
	// sixth time without a minute's pause. So after a refusal the wait doubles
	// from firstRefusedRetry, and after being turned away it is throttledRetry at least.
	firstRefusedRetry = 15 * time.Second
	throttledRetry    = 2 * time.Minute
)

// A backoff says how long to wait between connections.
type backoff struct {
	*upstream
	failures int // connections since the last stable one
	refusals int // connections in a row on which a server has refused to register us
}

func (b *backoff) reset() { b.failures, b.refusals = 0, 0 }

// next counts a connection that has ended, and returns how long to wait before the next.
func (b *backoff) next(cause error) time.Duration {
	if _, ok := errors.AsType[*FailoverError](cause); ok {
		return 0 // only whole rounds count
	}
	if b.phase == ready && b.now.Sub(b.phaseSince) >= stableAfter {
		b.failures = 0
	}
	wait := doubled(firstRetry, lastRetry, b.failures)
	b.failures++
	refusal, refused := errors.AsType[*ServerError](cause)
	switch {
	case b.phase == ready:
		b.refusals = 0
	case refused && refusal.Throttled():
		wait = max(wait, throttledRetry)
	case refused, errors.Is(cause, ErrLogin), errors.Is(cause, ErrNick):
		wait = max(wait, doubled(firstRefusedRetry, lastRetry, b.refusals))
		b.refusals++
	}
	return wait - time.Duration(b.cfg.Rand.Int64N(int64(wait/4)))
}

// closedByServer reports whether cause may be a full send queue, for which servers often give no reason.
func closedByServer(cause error) bool {
	if refusal, ok := errors.AsType[*ServerError](cause); ok {
		return strings.Contains(strings.ToLower(refusal.Text), "sendq")
	}
	ours := []error{ErrQuit, ErrDeadLink, ErrReconfigured, ErrRequested, context.Canceled}
	return !slices.ContainsFunc(ours, func(err error) bool { return errors.Is(cause, err) })
}

// A ServerError is a server's own reason for closing or refusing the connection.
type ServerError struct {
	Text string
}

func (e *ServerError) Error() string { return "the server closed the connection: " + e.Text }

// Throttled reports whether the server has turned us away for connecting too often, which passes by itself.
func (e *ServerError) Throttled() bool { return quirks.ConnectingTooFast(e.Text) }
