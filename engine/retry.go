package engine

import (
	"errors"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/delay"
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

// takeThrottled acts on a reply which says that a line came too soon. It reports
// whether it has consumed m: such a reply, or the rest of the answer to that line.
func (s *scheduler) takeThrottled(cmd *pendingCommand, m *ircmsg.Message) bool {
	throttled, ok := quirks.ParseThrottled(m)
	if !ok {
		return cmd != nil && cmd.throttled != nil && wire.IsReply(m)
	}
	s.pacer.newTargetAt = delay.Later(s.pacer.newTargetAt, s.now.Add(throttled.Pause))
	switch {
	case (cmd == nil || cmd.command == "JOIN") && s.joins.postpone(s.state.Fold(throttled.Target), s.now.Add(throttled.Wait)):
	case cmd == nil || cmd.request.final:
		return false
	case cmd.command == "JOIN":
		for _, channel := range wire.ParseJoin(cmd.line.Params) {
			s.joins.postpone(s.state.Fold(channel.Name), s.now.Add(throttled.Wait))
		}
	default:
		cmd.throttled, cmd.refusal = new(throttled), &DroppedError{Reason: wire.Last(m)}
	}
	return true
}

// resend queues the line of cmd again, and reports whether that was safe.
func (s *scheduler) resend(cmd *pendingCommand) bool {
	r, limit := cmd.request, maxCommandRetries
	if wire.IsChat(cmd.command) {
		limit = maxMessageRetries
	}
	overtaken := slices.ContainsFunc(s.tracker.pending, func(other *pendingCommand) bool {
		return other.command == cmd.command && s.state.Equal(other.subject, cmd.subject)
	})
	if s.phase != ready || s.requests.queueOf(r.class) == nil || r.retries >= limit || overtaken || errors.Is(r.err, ErrCancelled) || cmd.line.HasTag("+typing") {
		return false
	}
	r.sentLines--
	s.requests.retry(r, cmd.line, cmd.throttled.Wait)
	r.awaitsTarget = cmd.throttled.NewTarget
	// Each refusal puts off the next turn, so all messages that wait for one get the new time.
	for _, other := range s.requests.queueOf(r.class).requests {
		if r.awaitsTarget && other.awaitsTarget && !other.notBefore.IsZero() {
			other.notBefore = r.notBefore
		}
	}
	return true
}
