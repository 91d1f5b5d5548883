// Package flood models the limits that IRC servers put on what a client sends,
// to predict when a line can go without being held back or dropped.
//
// A [Model] has no goroutine or clock, and belongs to whoever owns its connection.
package flood

import (
	"time"

	"example.com/sluice/internal/delay"
)

// A Line is a command as a server's limits see it.
type Line struct {
	Command         string
	Bytes, TagBytes int
	// Target is the case-folded recipient of a message, and empty for any other command.
	Target string
	// Privileged is set if we are an operator or voiced where the message goes.
	Privileged bool
	// Channels is how many a JOIN names.
	Channels int
}

// Rules are the limits of one kind of server. A zero field sets no limit.
type Rules struct {
	// Throttle makes the model of how fast the server reads a connection.
	Throttle func() Throttle
	// CountsRegistration is set if the lines sent before the welcome count towards that.
	CountsRegistration bool
	// PerTarget is how fast one channel or person takes messages from members
	// without privileges. The server drops what comes faster.
	PerTarget Rate
	// Shared is set if other people's messages count towards that as well.
	Shared bool
	// NewTargets is set if the server refuses a line to one new target too many, and may do so without a word.
	NewTargets bool
	// Messages, PrivilegedMessages and Joins are quotas for the whole connection.
	Messages, PrivilegedMessages, Joins Quota
}

// A Model follows one connection under its server's rules.
type Model struct {
	Rules
	throttle        Throttle
	targets         targets
	messages, joins history
}

// New returns the model of a connection that has sent nothing.
func New(rules Rules) *Model { return &Model{Rules: rules, throttle: rules.Throttle()} }

// SetThrottle replaces the model of how fast the server reads.
func (m *Model) SetThrottle(t Throttle) { m.throttle = t }

// Sent counts a line that has gone.
func (m *Model) Sent(now time.Time, line Line) {
	m.throttle.Sent(now, line)
	m.joins.add(now, line.Channels, m.Joins.Count)
	if line.Target != "" {
		m.messages.add(now, 1, max(m.Messages.Count, m.PrivilegedMessages.Count))
	}
	if m.MayDrop(line) {
		m.targets.sent(now, line.Target, m.PerTarget)
	}
}

// MayDrop reports whether line is under the limit for each target, so that no pace makes sure that it arrives.
func (m *Model) MayDrop(line Line) bool {
	return m.PerTarget.Burst > 0 && line.Target != "" && !line.Privileged
}

// Sending reports whether we have lately sent to any target with a shared limit, so that [Model.Heard] matters.
func (m *Model) Sending(now time.Time) bool { return m.Shared && m.targets.active(now) }

// Heard counts someone else's message to a channel.
func (m *Model) Heard(now time.Time, target string) { m.targets.heard(now, target, m.PerTarget) }

// NextToTarget returns when the target of line will take it. Lines to others need not wait for that.
func (m *Model) NextToTarget(now time.Time, line Line) time.Time {
	if !m.MayDrop(line) {
		return now
	}
	return m.targets.next(now, line.Target, m.PerTarget)
}

// Next returns when the connection will take a line of the user's.
func (m *Model) Next(now time.Time, line Line) time.Time {
	at := delay.Later(m.throttle.Next(now, line), m.joins.next(line.Channels, m.Joins))
	switch {
	case line.Target == "":
		return at
	case line.Privileged && m.PrivilegedMessages.Count > 0:
		return delay.Later(at, m.messages.next(1, m.PrivilegedMessages))
	default:
		return delay.Later(at, m.messages.next(1, m.Messages))
	}
}

// NextBackground returns from when a background line will delay none of the
// user's, given when the last one went. A bulk line does the work of many, and
// may leave the user less in reserve.
func (m *Model) NextBackground(now, last time.Time, bulk bool) time.Time {
	return m.throttle.NextBackground(now, last, bulk)
}
