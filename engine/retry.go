package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

// How often one line is sent again after the server has throttled it. Messages
// to several new targets compete for the same turn, so they get more tries.
const (
	maxCommandRetries = 3
	maxMessageRetries = 12
)

// maxDeferred bounds the background requests that wait out a delay. Past it, a refusal is final.
const maxDeferred = 256

// A DroppedError reports a line that the server read and did not act on, and that was not sent again.
type DroppedError struct {
	// Reason is the server's own words, if it gave any.
	Reason string
	// Uncertain is set if the server refused some of several messages, and did not say which.
	Uncertain bool
}

func (e *DroppedError) Error() string {
	switch {
	case e.Uncertain:
		return "the server refused this line or one next to it (" + e.Reason + ")"
	case e.Reason == "":
		return "the server did not pass it on"
	default:
		return "the server dropped it (" + e.Reason + ")"
	}
}

// takeThrottled acts on a server's word that a line came too soon. It reports
// whether m is used up: that word, and the rest of the reply to such a line.
func (c *Core) takeThrottled(f *flight, m *ircmsg.Message) bool {
	throttled, ok := quirks.ParseThrottled(m)
	if !ok {
		return f != nil && f.throttled != nil && wire.IsReply(m)
	}
	c.pace.targets.pausedUntil = later(c.pace.targets.pausedUntil, c.now.Add(throttled.Pause))
	switch {
	case (f == nil || f.command == "JOIN") && c.joins.postpone(c.state.Fold(throttled.Target), c.now.Add(throttled.Wait)):
	case f == nil || c.cfg.Recorded:
		return false
	case f.command == "JOIN":
		for _, channel := range wire.ParseJoin(f.line.Params) {
			c.joins.postpone(c.state.Fold(channel.Name), c.now.Add(throttled.Wait))
		}
	default:
		f.throttled, f.refusal = &throttled, &DroppedError{Reason: wire.Last(m)}
	}
	return true
}

// resend queues the line of f again, and reports whether that was safe.
func (c *Core) resend(f *flight) bool {
	r, limit := f.request, maxCommandRetries
	if wire.IsChat(f.command) {
		limit = maxMessageRetries
	}
	overtaken := slices.ContainsFunc(c.flights, func(other *flight) bool {
		return other.command == f.command && c.state.Equal(other.subject, f.subject)
	})
	if c.phase != ready || c.queueOf(r.lane) == nil || r.retries >= limit || overtaken || errors.Is(r.err, ErrCancelled) || f.line.HasTag("+typing") {
		return false
	}
	r.sentLines--
	c.retry(r, f.line, f.throttled.Wait)
	r.awaitsTarget = f.throttled.NewTarget
	// Each refusal puts off the next turn, so those who wait for one must not go by their own.
	for _, other := range c.queueOf(r.lane).requests {
		if r.awaitsTarget && other.awaitsTarget && !other.notBefore.IsZero() {
			other.notBefore = r.notBefore
		}
	}
	return true
}

func (c *Core) mayDefer() bool {
	deferred := 0
	for _, r := range c.pace.chores.requests {
		if r.notBefore.After(c.now) {
			deferred++
		}
	}
	return deferred < maxDeferred
}

// deferRequest queues a background request of the engine's, to go after wait.
func (c *Core) deferRequest(r *request, wait time.Duration) {
	if c.mayDefer() {
		r.notBefore = c.now.Add(wait)
		c.addChore(r)
	}
}

// retry puts a line of r back at the head of its queue, to go after wait.
func (c *Core) retry(r *request, line ircmsg.Message, wait time.Duration) {
	if len(r.lines) == 0 {
		c.queueOf(r.lane).putBack(r)
	}
	r.lines, r.notBefore = slices.Insert(r.lines, 0, line), c.now.Add(wait)
	r.retries++
	if r.id != 0 {
		c.emit(Deferred{Request: r.id, Wait: wait})
	}
}

// blame takes the refusal of a message where neither labels nor echoes show
// which one it is. It returns the messages that it may be about, oldest first,
// and reports whether they have now all been refused.
func (c *Core) blame(f *flight, m *ircmsg.Message) (suspects []*flight, certain bool) {
	for _, other := range c.flights {
		if !other.awaitsFence() && slices.Contains(suspects, f) {
			break // its reply will come before any refusal of a later message
		}
		if other.needsEcho && other.awaitsFence() && c.state.Equal(other.subject, f.subject) {
			suspects = append(suspects, other)
		}
	}
	certain = !slices.ContainsFunc(suspects, func(other *flight) bool { return other != f && other.refusal == nil })
	for _, suspect := range suspects {
		suspect.doubt = nil
		if !certain {
			suspect.doubt = &DroppedError{Reason: wire.Last(m), Uncertain: true}
		}
	}
	return suspects, certain
}
