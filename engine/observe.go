package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	// logPatience is how long, in a replay, the engine's own line waits for the
	// log to show that the recorded client sent it too. It is below the drip's
	// interval, so that lookups which the log cannot answer keep their pace.
	logPatience = 100 * time.Millisecond

	// maxObserved bounds the recorded client's unanswered lines. A log without
	// times would otherwise never let one time out.
	maxObserved = 64
)

// recording is what a replay knows of its log.
type recording struct {
	// twoWay is set once the log has shown a line of the client's.
	twoWay  bool
	resumed bool
}

// Observe takes a line that the recorded client sent, where Config.Recorded is set.
//
// If the engine has just sent the same line, the log's replies are the answer
// to that. Otherwise the line is taken for a command of the user's that has
// already gone. A line of the engine's that the log does not show ends, with no
// answer, in [metadata.ErrUnrecorded].
func (c *Core) Observe(now time.Time, line string) {
	c.Tick(now)
	m, err := ircmsg.ParseLine(line)
	if err != nil {
		c.Skip(err)
		return
	}
	c.decodeText(&m)
	c.recording.twoWay = true
	if c.phase == offline || c.err != nil || !c.isRequest(&m) {
		return
	}
	label := wire.Tag(&m, "label")
	for _, other := range c.flights {
		if label != "" && other.label == label {
			other.label += " (ours)" // which no reply can carry
		}
	}
	f := c.pair(&m)
	if f == nil {
		f = c.takeOver(&m, len(line))
	}
	f.label, f.unseen, f.sent, f.deadline = label, nil, now, now.Add(replyTimeout)
	if f.request.lane == dripLane {
		c.pace.nextLookup = now.Add(metadata.Interval)
	}
	if len(c.flights) > maxObserved {
		c.land(c.flights[0], ErrTimeout)
	}
}

// isRequest tells a command that has replies of its own from registration and the like.
func (c *Core) isRequest(m *ircmsg.Message) bool {
	switch m.Command {
	case "NICK":
		return c.phase == ready
	case "BATCH":
		return strings.HasPrefix(wire.Param(m, 0), "+")
	default:
		return m.Command == "MONITOR" || !isReserved(m.Command) && !m.HasTag("batch")
	}
}

// EndLog says that a replayed log has ended, so that nothing sent will be answered.
func (c *Core) EndLog() {
	c.recording.twoWay = true
	for _, f := range c.flights {
		c.expectInLog(f, &f.request.command)
	}
}

// expectInLog marks a line of the engine's that a replayed log has yet to show.
func (c *Core) expectInLog(f *flight, m *ircmsg.Message) {
	// A log of only the server's side may well answer a query, but cannot know our PING.
	if c.cfg.Recorded && (c.recording.twoWay || m.Command == "PING") {
		line := *m
		f.unseen, f.deadline = &line, c.now.Add(logPatience)
	}
}

// pair returns the engine's own flight that m is, if any.
func (c *Core) pair(m *ircmsg.Message) *flight {
	for _, f := range c.flights {
		switch {
		case f.unseen == nil || f.command != m.Command:
		case m.Command == "PING" && strings.HasPrefix(wire.Last(m), pingPrefix):
			f.subject = wire.Last(m)
			return f
		case slices.Equal(f.unseen.Params, m.Params):
			return f
		}
	}
	return nil
}

// takeOver tracks a line that the engine did not send.
func (c *Core) takeOver(m *ircmsg.Message, size int) *flight {
	r := c.adoptLookup(m)
	if r == nil {
		r = c.ownRequest(*m)
		r.own = m.Command == "PING"
	}
	r.lines = nil
	if !r.own {
		c.lastID++
		r.id = c.lastID
	}
	if m.HasTag("label") {
		c.newLabel() // keeps our labels in step with a capture of our own
	}
	if m.Command == "PART" {
		c.notePart(r)
	}
	f := c.track(r, m)
	f.size = size
	if m.Command != "PING" || wire.Last(m) != aliveToken {
		c.spend(m, size)
	}
	if !c.recording.resumed && c.lacksEcho(m) { // once resumed, we cannot know whether the server echoes
		c.echo(f)
	}
	return f
}

// adoptLookup makes a LIST in the log the lookup in flight, if there is none.
// A log does not show what prompted it, such as a visibility report. While
// lookups wait, a channel's SYNC in the log answers them likewise.
func (c *Core) adoptLookup(m *ircmsg.Message) *request {
	if isMetadata(m, "SYNC") && c.cache.Waiting() > 0 {
		return c.beginSync(c.state.Channel(m.Params[0]))
	}
	if !isMetadata(m, "LIST") {
		return nil
	}
	// The recorded client gave this turn to a LIST where the engine chose a SYNC.
	for _, f := range slices.Clone(c.flights) {
		if f.request.lane == dripLane && f.unseen != nil && isMetadata(f.unseen, "SYNC") {
			c.land(f, metadata.ErrUnrecorded)
		}
	}
	if c.load().busy[dripLane] || c.cache.Refresh(0, m.Params[0]) != nil {
		return nil
	}
	return c.beginLookup()
}

func isMetadata(m *ircmsg.Message, subcommand string) bool {
	return m.Command == "METADATA" && strings.EqualFold(wire.Param(m, 1), subcommand)
}

// Resume treats a connection as registered, for a log that begins later. It
// assumes the usual ISUPPORT of what the log has not shown.
func (c *Core) Resume() {
	if c.phase == registering {
		c.recording.resumed = true
		assumed := wire.New(irc.RPL_ISUPPORT, "*")
		for _, token := range []string{"PREFIX=(qaohv)~&@%+", "STATUSMSG=~@%+", "CHANMODES=beI,k,l,imnpst"} {
			if name, _, _ := strings.Cut(token, "="); !c.state.ISupport().Has(name) {
				assumed.Params = append(assumed.Params, token)
			}
		}
		assumed.Params = append(assumed.Params, "are assumed")
		c.state.Apply(&assumed, c.now)
	}
	if c.phase == registering || c.phase == welcomed {
		c.becomeReady()
	}
}
