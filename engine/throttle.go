package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/flood"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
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

// choosePace picks the flood model for a connection that has just registered.
func (c *Core) choosePace() {
	p, t := &c.pace, c.cfg.Throttle
	guessed := t == Throttle{}
	rules := cmp.Or(quirks.Named(t.name), c.family).Flood
	if t.burst > 0 && c.family == quirks.Unknown {
		rules = flood.Rules{} // the user knows this server, and we do not
	}
	rate := flood.Rate{Burst: t.burst, Every: t.every}
	switch {
	case c.floods > 0:
		// Whatever we believed was wrong. Each further time halves the rate.
		rate = flood.Rate{Burst: 4, Every: max(t.every, time.Second) << min(c.floods, 3)}
	case t.name == noThrottle, guessed && c.state.ISupport().Has("soju.im/SAFERATE"):
		rules, rate, p.unlimited = flood.Rules{}, flood.Rate{Burst: 1}, true
	case guessed && c.family == quirks.Ergo && metadata.Best(c.HasCap) != metadata.None:
		p.probes = quirks.ErgoBurst + 2
	}
	if rate.Burst > 0 {
		rules.Throttle = func() flood.Throttle { return flood.Even(rate) }
	}
	p.model = flood.New(rules)
	if rate.Burst == 0 && rules.CountsRegistration {
		for _, sent := range p.registration {
			p.model.Sent(sent.at, sent.Line)
		}
	}
	p.registration = nil
	if c.mayIgnorePing() && !p.unlimited {
		p.backlog = quirks.SlowestBacklog()
	}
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
			p.model.SetThrottle(quirks.Fast())
		}
	})
}
