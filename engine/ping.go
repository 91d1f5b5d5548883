package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	pingPrefix = "sluice-"

	// A server that has never answered a PING is taken to have read it after
	// firstPongPatience, and from then on after pongPatience.
	firstPongPatience = 2 * time.Second
	pongPatience      = 500 * time.Millisecond
	// No server that answers PING keeps a PONG back for longestStall.
	longestStall = time.Minute
)

// A pongRecord is what we know of whether a network answers PING. Some gateways do not.
type pongRecord uint8

const (
	pongsUntested pongRecord = iota
	pongsOverdue             // one has not come in time
	pongsIgnored             // and the connection was alive after that
	pongsAnswered
)

func (p pongRecord) missed() bool { return p == pongsOverdue || p == pongsIgnored }

// mayIgnorePing reports whether nothing shows that the server answers PING.
func (c *Core) mayIgnorePing() bool {
	return c.pongs != pongsAnswered && c.family == quirks.Unknown && !c.labelled() && !c.cfg.Recorded
}

func (c *Core) ping(l lane, onDone func(error)) {
	r := c.ownRequest(wire.New("PING", pingPrefix+c.newLabel()))
	r.lane, r.onDone = l, onDone
	f := c.launch(r)
	switch {
	case !c.mayIgnorePing():
	case c.pongs.missed():
		f.assumeAt = c.now.Add(pongPatience)
	default:
		f.assumeAt = c.now.Add(firstPongPatience)
	}
}

// assumePong goes on as if the PING f had been answered.
func (c *Core) assumePong(f *flight) {
	if c.pongs == pongsUntested {
		c.pongs = pongsOverdue
	}
	if p := &c.pace; p.firstAssumed.IsZero() {
		p.firstAssumed = c.now
	} else if c.pongs == pongsIgnored && c.now.Sub(p.firstAssumed) > longestStall {
		p.backlog = nil
	}
	lag := c.link.lag
	c.progress(f)
	c.link.lag = lag
	c.land(f, nil)
}

func (c *Core) onPong(in *incoming) {
	in.hidden = true
	c.pongs = pongsAnswered
	if in.flight != nil { // so all that we assumed to be read is
		c.pace.backlog = nil
	}
	for _, f := range c.flights {
		f.assumeAt = time.Time{}
	}
}

// pingOf returns the PING that a PONG answers, or nil. Servers put the token first or last, and some leave it out.
func (c *Core) pingOf(pong *ircmsg.Message) *flight {
	var oldest *flight
	for _, f := range c.flights {
		if f.shape == &pingShape && slices.Contains(pong.Params, f.subject) {
			return f
		} else if f.shape == &pingShape && oldest == nil {
			oldest = f
		}
	}
	if c.cfg.Recorded || slices.ContainsFunc(pong.Params, func(p string) bool { return p == aliveToken || strings.HasPrefix(p, pingPrefix) }) {
		return nil
	}
	return oldest
}
