package engine

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/batcher"
	"example.com/sluice/internal/wire"
	"example.com/sluice/metadata"
)

const (
	// A line times out when the server has made no progress on it, or on those
	// before it, for replyTimeout, and in any case at maxFlight.
	replyTimeout = 30 * time.Second
	maxFlight    = 10 * time.Minute
)

// A flight is one line that has been sent and not yet fully answered.
//
// A server reads a client's lines in order, so a reply to one shows that it
// has read all before. That is what the scheduler paces by.
type flight struct {
	request *request
	command string
	subject string // the nick, channel or token that its replies name
	label   string
	shape   *shape

	size           int
	sent, deadline time.Time
	read           bool // by the server
	landed         bool
	// unseen holds the line, in a replay, until the log shows that it was sent.
	unseen *ircmsg.Message
}

// launch sends the next line of r.
func (c *Core) launch(r *request) {
	m := r.lines[0]
	r.lines, r.begun = r.lines[1:], true
	f := c.track(r, &m)
	lines := []ircmsg.Message{m}
	parts := c.partsOf(&m)
	if len(parts) > 1 {
		lines = c.multilineBatch(&m, parts)
	}
	if c.labelled() && m.Command != "PING" {
		f.label = c.newLabel()
		first := lines[0]
		lines[0] = ircmsg.MakeMessage(first.ClientOnlyTags(), "", first.Command, first.Params...)
		lines[0].SetTag("label", f.label)
	}
	for _, line := range lines {
		f.size += c.write(line)
	}
	c.expectInLog(f, &m)
	c.echo(m, parts, f)
}

// track starts waiting for the replies to m, a line of r.
func (c *Core) track(r *request, m *ircmsg.Message) *flight {
	f := &flight{request: r, command: m.Command, sent: c.now, deadline: c.now.Add(replyTimeout)}
	f.shape, f.subject = c.shapeOf(m)
	r.flying++
	c.flights = append(c.flights, f)
	switch m.Command {
	case "WHO":
		c.who.Expect(batcher.ParseQuery(m.Params))
	case "JOIN":
		c.noteJoin(m, r.own)
	case "NICK":
		if !r.own {
			c.chooseNick(r, wire.Param(m, 0))
		}
	}
	return f
}

func (c *Core) newLabel() string {
	c.lastLabel++
	return strconv.FormatUint(c.lastLabel, 10)
}

// echo reports our own message on a server that will not. One to ourselves
// comes back anyway.
func (c *Core) echo(m ircmsg.Message, parts []Part, f *flight) {
	if !wire.IsChat(m.Command) || c.HasCap("echo-message") || len(m.Params) == 0 || c.state.IsSelf(m.Params[0]) {
		return
	}
	m.Source = c.state.Self().Mask()
	if len(parts) < 2 {
		parts = nil
	}
	c.present(Message{Message: m, Parts: parts}, f)
}

// match returns the flight that a message outside any batch answers, if any,
// and whether it is the last reply.
func (c *Core) match(m *ircmsg.Message) (f *flight, last bool) {
	if len(c.flights) == 0 {
		return nil, false
	}
	if label := wire.Tag(m, "label"); label != "" {
		i := slices.IndexFunc(c.flights, func(f *flight) bool { return f.label == label })
		if i < 0 {
			return nil, false
		}
		return c.flights[i], true
	}
	for _, f := range c.flights {
		if claimed, last := c.claims(f, m); claimed {
			return f, last
		}
	}
	return nil, false
}

// progress notes a reply to f.
func (c *Core) progress(f *flight) {
	if !f.read {
		for _, earlier := range slices.Clone(c.flights[:slices.Index(c.flights, f)]) {
			earlier.read = true
			if earlier.awaitsFence() {
				c.land(earlier, nil)
			}
		}
		f.read, c.link.lag = true, c.now.Sub(f.sent)
		c.measure(f)
	}
	// Those behind f wait for it, so their time starts over as well.
	for _, waiting := range c.flights[slices.Index(c.flights, f):] {
		if waiting.unseen == nil || waiting == f {
			waiting.deadline = sooner(c.now.Add(replyTimeout), waiting.sent.Add(maxFlight))
		}
	}
}

// land ends a flight, and its request if that was the last of its lines.
func (c *Core) land(f *flight, err error) {
	if f.landed {
		return
	}
	f.landed = true
	c.flights = slices.DeleteFunc(c.flights, func(other *flight) bool { return other == f })
	r := f.request
	r.err = cmp.Or(r.err, err)
	if f.command == "WHO" && r.err != nil {
		c.applyWho(c.who.End(f.subject))
	}
	r.flying--
	if r.flying == 0 && len(r.lines) == 0 {
		c.finish(r, r.err)
	}
}

func (c *Core) flightDeadline() time.Time {
	var next time.Time
	for _, f := range c.flights {
		next = sooner(next, f.deadline)
	}
	return next
}

func (c *Core) expireFlights() {
	for {
		i := slices.IndexFunc(c.flights, func(f *flight) bool { return c.due(f.deadline) })
		if i < 0 {
			return
		}
		if f := c.flights[i]; f.unseen != nil {
			c.land(f, metadata.ErrUnrecorded)
		} else {
			c.land(f, ErrTimeout)
		}
	}
}

// awaitsFence reports whether only the reply to a later line can show that f is over.
func (f *flight) awaitsFence() bool { return f.label == "" && f.shape.fence != noFence }

// endsWithBatch reports whether the batch that answers f is the whole answer.
func (f *flight) endsWithBatch() bool { return f.label != "" || f.shape.batch != "" }
