package engine

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/metadata"
)

// A Throttle says how fast a server lets a client send. The zero value guesses
// from what the server says of itself. Its text forms are:
//
//	auto    guess
//	none    the server never drops or delays a client
//	5/2s    a burst of 5 commands, then one every 2 seconds
//	ergo, unrealircd, inspircd, ngircd    that server's default rules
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
	if knownAllowances[name] != nil || name == noThrottle {
		*t = Throttle{name: name}
		return nil
	}
	count, interval, _ := strings.Cut(name, "/")
	burst, _ := strconv.Atoi(count)
	every, _ := time.ParseDuration(interval)
	if burst < 1 || burst > MaxQueued || every <= 0 || every > time.Minute {
		return fmt.Errorf("%q is not a throttle: use auto, none, ergo, unrealircd, inspircd, ngircd, or a burst and an interval such as 5/2s", text)
	}
	*t = Throttle{burst: burst, every: every}
	return nil
}

// choosePace picks the allowance for a connection that has just registered.
func (c *Core) choosePace() {
	p, t := &c.pace, c.cfg.Throttle
	guessed := t == Throttle{}
	if guessed {
		t = c.guessThrottle()
	}
	if c.floods > 0 {
		// Whatever we believed was wrong. Each further time halves the rate.
		t = Throttle{burst: 4, every: max(t.every, time.Second) << min(c.floods, 3)}
	}
	switch known := knownAllowances[t.name]; {
	case t.burst > 0:
		p.allowance = evenAllowance(t.burst, t.every)
	case t.name == noThrottle:
		p.allowance, p.unlimited = evenAllowance(1, 0), true
	case known != nil:
		p.allowance = known(p.registration)
	default:
		p.allowance = unknownAllowance()
	}
	p.registration = nil
	if guessed && t.name == "ergo" && metadata.Best(c.HasCap) != metadata.None {
		p.probes = ergoBurst + 2
	}
}

func (c *Core) guessThrottle() Throttle {
	if c.state.ISupport().Has("soju.im/SAFERATE") {
		return Throttle{name: noThrottle}
	}
	version := strings.ToLower(c.server.Version)
	for name := range knownAllowances {
		if strings.HasPrefix(version, name) {
			return Throttle{name: name}
		}
	}
	return Throttle{}
}

// probe finds out whether an Ergo has its throttle switched off, as private
// ones often do, so that the drip can run at full speed there. It sends PINGs
// one after another until one is held back or more than a burst were not.
//
// It runs just after connecting, when the user is least likely to notice, and
// only on Ergo, which merely delays and forgives within two seconds.
func (c *Core) probe() {
	p, sent := &c.pace, c.now
	p.probes--
	c.ping(probeLane, func(err error) {
		if err != nil || c.now.Sub(sent) > slowReply {
			p.probes = 0
		} else if p.probes == 0 {
			p.allowance = unknownAllowance()
		}
	})
}
