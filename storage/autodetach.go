package storage

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// An AutoDetach says when a channel is detached and reattached without a command.
// With the zero value it is never detached, and a highlight reattaches it.
type AutoDetach struct {
	// After is how long the channel may be quiet, in whole seconds. Zero is for ever.
	After time.Duration
	// ResetOn says what starts that time again, besides the user's own messages. ReattachOn says what brings the channel back.
	ResetOn, ReattachOn Trigger
}

// WithDefaults returns a with no [DefaultTrigger] left.
func (a AutoDetach) WithDefaults() AutoDetach {
	if a.ResetOn == DefaultTrigger {
		a.ResetOn = OnMessage
	}
	if a.ReattachOn == DefaultTrigger {
		a.ReattachOn = OnHighlight
	}
	return a
}

// A Trigger selects some of the messages that others send to a channel.
type Trigger uint8

// The triggers.
const (
	DefaultTrigger Trigger = iota
	OnNone
	OnHighlight
	OnMessage
)

var triggerNames = []string{"default", "none", "highlight", "message"}

// ParseTrigger reads the name of a trigger.
func ParseTrigger(name string) (Trigger, error) {
	i := slices.Index(triggerNames, strings.ToLower(name))
	if i < 0 {
		return 0, fmt.Errorf("choose message, highlight, none or default, not %q", name)
	}
	return Trigger(i), nil
}

func (t Trigger) String() string {
	if int(t) >= len(triggerNames) {
		return triggerNames[OnNone]
	}
	return triggerNames[t]
}

// Matches reports whether t selects a message that is, or is not, a highlight.
func (t Trigger) Matches(highlight bool) bool { return t == OnMessage || t == OnHighlight && highlight }
