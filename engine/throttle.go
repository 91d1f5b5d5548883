package engine

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/quirks"
)

// A Throttle says how fast a server lets a client send. The zero value guesses
// from what the server says of itself. Its text forms are:
//
//	auto    guess
//	none    the server never drops or delays a client
//	5/2s    a burst of 5 commands, then one every 2 seconds
//	solanum, ircu, ergo and the like    that family's default rules
type Throttle struct {
	name  string
	burst int
	every time.Duration
}

const noThrottle = "none"

// String returns the text form of t.
func (t Throttle) String() string {
	switch {
	case t.burst > 0:
		return fmt.Sprintf("%d/%v", t.burst, t.every)
	case t.name != "":
		return t.name
	default:
		return "auto"
	}
}

// MarshalText returns the text form of t.
func (t Throttle) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText sets t from its text form.
func (t *Throttle) UnmarshalText(text []byte) error {
	name := strings.ToLower(string(text))
	if name == "auto" {
		*t = Throttle{}
		return nil
	}
	if quirks.Named(name) != nil || name == noThrottle {
		*t = Throttle{name: name}
		return nil
	}
	count, interval, _ := strings.Cut(name, "/")
	burst, _ := strconv.Atoi(count)
	every, _ := time.ParseDuration(interval)
	if burst < 1 || burst > MaxQueued || every <= 0 || every > time.Minute {
		return fmt.Errorf("%q is not a throttle: use auto, none, %s, or a burst and an interval such as 5/2s", text, strings.Join(quirks.Names(), ", "))
	}
	*t = Throttle{burst: burst, every: every}
	return nil
}
