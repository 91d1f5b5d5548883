package engine

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/batcher"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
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
	line    ircmsg.Message
	command string
	subject string // the nick, channel or token that its replies name
	// label is cleared once the server answers the line without it.
	label string
	shape *shape

	size           int
	sent, deadline time.Time
	// assumeAt is when a PING counts as answered, on a server that may ignore it.
	assumeAt time.Time
	read     bool // by the server
	landed   bool

	// needsEcho is set for a message that the server will not echo. We do, once it can no longer be refused.
	needsEcho bool
	echoed    bool
	// refusal is the first error in reply, and throttled is set if that says to try later.
	refusal   error
	throttled *quirks.Throttled
	// doubt is set while a refusal may be about this message or about another.
	doubt error

	// barrier is set for a PING after a stall. Replies before its PONG are not for the lines behind it.
	barrier bool

	// unseen holds the line, in a replay, until the log shows that it was sent.
	unseen *ircmsg.Message
}

func (c *Core) replyTimeout() time.Duration {
	if c.family.SlowReplies {
		return 2 * replyTimeout
	}
	return replyTimeout
}

// launch sends the next line of r.
func (c *Core) launch(r *request) *flight {
	m := r.lines[0]
	r.lines, r.notBefore = r.lines[1:], time.Time{}
	r.sentLines++
	if c.stalled && m.Command != "PING" {
		c.ping(fenceLane, nil)
	}
	f := c.track(r, &m)
	lines := []ircmsg.Message{m}
	if parts := c.partsOf(&m); len(parts) > 1 {
		lines = c.multilineBatch(&m, parts)
	}
	if c.labelled() && m.Command != "PING" && !c.unlabelled[m.Command] {
		f.label = c.newLabel()
		first := lines[0]
		lines[0] = ircmsg.MakeMessage(first.ClientOnlyTags(), "", first.Command, first.Params...)
		lines[0].SetTag("label", f.label)
	}
	for _, line := range lines {
		f.size += c.write(line)
	}
	c.expectInLog(f, &m)
	f.needsEcho = c.lacksEcho(&m)
	return f
}

// track starts waiting for the replies to m, a line of r.
func (c *Core) track(r *request, m *ircmsg.Message) *flight {
	f := &flight{request: r, line: *m, command: m.Command, sent: c.now, deadline: c.now.Add(c.replyTimeout())}
	f.shape, f.subject = c.shapeOf(m)
	if m.Command == "PING" {
		f.barrier, c.stalled = c.stalled, false
	}
	r.flying++
	c.flights = append(c.flights, f)
	switch m.Command {
	case "WHO":
		c.who.Expect(batcher.ParseQuery(m.Params))
	case "JOIN":
		c.joinSent(f)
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

// lacksEcho reports whether m is a message that the server will not echo. One to ourselves comes back anyway.
func (c *Core) lacksEcho(m *ircmsg.Message) bool {
	return wire.IsChat(m.Command) && !c.HasCap("echo-message") && len(m.Params) > 0 && !c.state.IsSelf(m.Params[0])
}

// echo reports our own message, which is the line of f.
func (c *Core) echo(f *flight) {
	m := ircmsg.MakeMessage(f.line.ClientOnlyTags(), c.state.Self().Mask(), f.command, f.line.Params...)
	parts := c.partsOf(&f.line)
	if len(parts) < 2 {
		parts = nil
	}
	if r := f.request; r.onReply == nil || !r.onReply(&m) {
		c.present(Message{Message: m, Parts: parts}, f)
	}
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
		f = c.flights[i]
		if quirks.MoreFollows(&f.line, m) {
			f.label = ""
		}
		return f, f.label != ""
	}
	if m.Command == "PONG" {
		f = c.pingOf(m)
		return f, f != nil
	}
	for _, f := range c.flights {
		if claimed, last := c.claims(f, m); claimed {
			f.label = ""
			return f, last
		}
		if f.barrier {
			break
		}
	}
	return nil, false
}

// progress notes a reply to f.
func (c *Core) progress(f *flight) {
	if !f.read {
		for _, earlier := range slices.Clone(c.flights[:slices.Index(c.flights, f)]) {
			if f.shape == &pingShape && earlier.label != "" && !earlier.read && !c.pace.unlimited && !c.cfg.Recorded {
				c.unlabelled[earlier.command], earlier.label = true, ""
			}
			earlier.read = true
			if earlier.awaitsFence() || !earlier.assumeAt.IsZero() {
				c.land(earlier, nil)
			}
		}
		f.read, c.link.lag = true, c.now.Sub(f.sent)
		c.measure(f)
	}
	// Those behind f wait for it, so their time starts over as well.
	for _, waiting := range c.flights[slices.Index(c.flights, f):] {
		if waiting.unseen == nil || waiting == f {
			waiting.deadline = sooner(c.now.Add(c.replyTimeout()), waiting.sent.Add(maxFlight))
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
	r.flying--
	err = cmp.Or(f.doubt, f.refusal, err)
	switch {
	case f.command == "WHO" && err != nil:
		c.applyWho(c.who.End(f.subject))
	case f.command == "JOIN":
		c.joinAnswered(f, err)
	case wire.IsChat(f.command):
		err = c.messageAnswered(f, err)
	}
	if f.throttled != nil && f.doubt == nil && c.resend(f) {
		return
	}
	r.err = cmp.Or(r.err, err)
	if r.flying == 0 && len(r.lines) == 0 {
		c.finish(r, r.err)
	}
}

// messageAnswered concludes a message that the server has answered with err, and returns its outcome.
func (c *Core) messageAnswered(f *flight, err error) error {
	// Solanum says nothing when it drops a NOTICE.
	if err == nil && f.command == "NOTICE" && !f.echoed && !f.needsEcho && c.HasCap("echo-message") && c.state.Channel(f.subject) != nil {
		err = &DroppedError{}
	}
	c.pace.targets.lastAccepted = ""
	if err == nil {
		c.pace.targets.lastAccepted, f.request.retries = c.state.Fold(f.subject), 0
		if f.needsEcho {
			c.echo(f)
		}
	}
	return err
}

func (c *Core) flightDeadline() time.Time {
	var next time.Time
	for _, f := range c.flights {
		next = sooner(sooner(next, f.deadline), f.assumeAt)
	}
	return next
}

func (c *Core) expireFlights() {
	for {
		i := slices.IndexFunc(c.flights, func(f *flight) bool { return c.due(f.deadline) || c.due(f.assumeAt) })
		if i < 0 {
			return
		}
		switch f := c.flights[i]; {
		case f.unseen != nil:
			c.land(f, metadata.ErrUnrecorded)
		case c.due(f.assumeAt):
			c.assumePong(f)
		case f.read && f.shape == &chatShape: // the server has passed over its label
			c.land(f, nil)
		default:
			c.stalled = c.stalled || !f.read && !c.labelled() && !c.cfg.Recorded
			c.land(f, ErrTimeout)
		}
	}
}

// awaitsFence reports whether only the reply to a later line can show that f is over.
func (f *flight) awaitsFence() bool {
	return f.label == "" && (f.shape.fence != noFence || f.throttled != nil)
}

// endsWithBatch reports whether the batch that answers f is the whole answer.
func (f *flight) endsWithBatch() bool { return f.label != "" || f.shape.batch != "" }
