package engine

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

const (
	// unseenTimeout is how long a line of the engine's waits for the log to show
	// that the recorded client sent it too. It is below the drip's interval, so
	// that lookups which the log cannot answer keep their pace.
	unseenTimeout = 100 * time.Millisecond

	// maxObserved bounds the recorded client's unanswered lines. A log without
	// times would otherwise never let one time out.
	maxObserved = 64

	never = 100 * 365 * 24 * time.Hour
)

// An Observer feeds a [Core] from a log, in which another client talks to the
// server. Package replay is built on it.
//
// If the engine has just sent a line that the log shows too, the log's replies
// are the answer to that. Any other line of the recorded client's is taken for a
// command of the user's that has already gone. A line of the engine's that the
// log does not show ends, with no answer, in [metadata.ErrUnrecorded].
type Observer struct {
	core *Core
	// unseen holds the engine's own commands that the log has yet to show.
	unseen map[*pendingCommand]bool
	// twoWay is set once the log has shown a line of the client's.
	twoWay bool
	// resumed is set if the log began after registration.
	resumed bool
}

// NewObserver prepares a Core that has never connected for reading a log.
func NewObserver(core *Core) *Observer {
	o := &Observer{core: core, unseen: map[*pendingCommand]bool{}}
	core.tracker.listener = o
	// A log goes on, however long it is silent.
	core.registration.timeout, core.keepalive.timeout, core.pongs = never, never, pongsAnswered
	o.SetRecover(true)
	return o
}

// SetRecover sets [ircstate.Options.Recover], for a log that begins mid-session.
func (o *Observer) SetRecover(on bool) { o.core.state.Recover = on }

// AssumeNick records our nick, for a log that begins after the welcome.
func (o *Observer) AssumeNick(nick string) { o.core.state.SetNick(nick) }

// Connected is to be called each time that the Core has been told of a new connection.
func (o *Observer) Connected() { o.twoWay, o.resumed = false, false }

// Resume treats a connection as registered, for a log that begins later. It
// assumes the usual ISUPPORT of what the log has not shown.
func (o *Observer) Resume() {
	c := o.core
	if c.phase == registering {
		o.resumed = true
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
		c.registration.finish()
	}
}

// Received takes a message that the recorded client received. It takes m over.
func (o *Observer) Received(now time.Time, m ircmsg.Message) {
	c := o.core
	switch {
	case m.Command == "CAP" && strings.EqualFold(wire.Param(&m, 1), "ACK"): // the log may lack the offer
		c.registration.offer(slices.DeleteFunc(strings.Fields(wire.Last(&m)), func(name string) bool { return name[0] == '-' || c.offers(name) }))
	case m.Command == "PONG": // one that answers a PING which the log lacks must not pass for the answer to ours
		m.Params = append(m.Params, aliveToken)
	}
	c.receive(now, m)
}

// Sent takes a line that the recorded client sent.
func (o *Observer) Sent(now time.Time, line string) {
	c := o.core
	c.Tick(now)
	m, err := ircmsg.ParseLine(line)
	if err != nil {
		c.Skip(err)
		return
	}
	c.encoder.decodeText(&m)
	o.twoWay = true
	if c.phase == offline || c.err != nil || !o.isRequest(&m) {
		return
	}
	label := wire.Tag(&m, "label")
	for _, other := range c.tracker.pending {
		if label != "" && other.label == label {
			other.label += " (ours)" // which no reply can carry
		}
	}
	cmd := o.pair(&m)
	if cmd == nil {
		cmd = o.takeOver(&m, len(line))
	}
	delete(o.unseen, cmd)
	cmd.label, cmd.sent, cmd.progressed, cmd.expires = label, now, now, now.Add(maxPending)
	if cmd.request.class == dripClass {
		c.profileSync.nextLookup = now.Add(metadata.Interval)
	}
	if len(c.tracker.pending) > maxObserved {
		c.tracker.complete(c.tracker.pending[0], ErrTimeout)
	}
}

// End says that the log has ended, so that nothing sent will be answered.
func (o *Observer) End() {
	o.twoWay = true
	for _, cmd := range o.core.tracker.pending {
		o.expect(cmd)
	}
}

// expect marks a command that the log has yet to show.
func (o *Observer) expect(cmd *pendingCommand) {
	o.unseen[cmd] = true
	cmd.expires = o.core.now.Add(unseenTimeout)
}

func (o *Observer) commandSent(cmd *pendingCommand) {
	cmd.request.final = true
	// A log of only the server's side may well answer a query, but cannot know our PING.
	if o.twoWay || cmd.command == "PING" {
		o.expect(cmd)
	}
	o.core.dispatcher.commandSent(cmd)
}

func (o *Observer) commandRead(cmd *pendingCommand) {
	cmd.expires = cmd.sent.Add(maxPending)
	o.core.dispatcher.commandRead(cmd)
}

func (o *Observer) commandDone(cmd *pendingCommand, err error) {
	c := o.core
	if o.unseen[cmd] && errors.Is(err, ErrTimeout) {
		err = metadata.ErrUnrecorded
	}
	delete(o.unseen, cmd)
	// That the log lacks an answer says nothing about the server.
	c.tracker.stalled = false
	c.dispatcher.commandDone(cmd, err)
	for _, j := range c.joiner.queue.group {
		j.abandoned = j.abandoned || j.pending == cmd && j.state == joinSent && err != nil
	}
}

// isRequest tells a command that has replies of its own from registration and the like.
func (o *Observer) isRequest(m *ircmsg.Message) bool {
	switch m.Command {
	case "NICK":
		return o.core.phase == ready
	case "BATCH":
		return strings.HasPrefix(wire.Param(m, 0), "+")
	default:
		return m.Command == "MONITOR" || !isReserved(m.Command) && !m.HasTag("batch")
	}
}

// pair returns the engine's own command that m is, if any.
func (o *Observer) pair(m *ircmsg.Message) *pendingCommand {
	for _, cmd := range o.core.tracker.pending {
		switch {
		case !o.unseen[cmd] || cmd.command != m.Command:
		case m.Command == "PING" && strings.HasPrefix(wire.Last(m), pingPrefix):
			cmd.subject = wire.Last(m)
			return cmd
		case slices.Equal(cmd.line.Params, m.Params):
			return cmd
		}
	}
	return nil
}

// takeOver tracks a line that the engine did not send.
func (o *Observer) takeOver(m *ircmsg.Message, size int) *pendingCommand {
	c := o.core
	r := o.adoptLookup(m)
	if r == nil {
		r = internalRequest(*m)
		r.internal = m.Command == "PING"
		c.editor.retryIfLimited(r)
	}
	r.lines = nil
	if !r.internal {
		r.id = c.requests.newID()
	}
	if m.HasTag("label") {
		c.newLabel() // keeps our labels in step with a capture of our own
	}
	if m.Command == "PART" {
		c.joiner.notePart(r)
	}
	cmd := c.tracker.track(r, m)
	cmd.size = size
	if m.Command != "PING" || wire.Last(m) != aliveToken {
		c.pacer.spend(m, size)
	}
	if !o.resumed && c.tracker.lacksEcho(m) { // once resumed, we cannot know whether the server echoes
		c.router.echo(cmd)
	}
	return cmd
}

// adoptLookup makes a LIST in the log the pending lookup, if there is none.
// A log does not show what prompted it, such as a visibility report. While
// lookups wait, a channel's SYNC in the log answers them likewise.
func (o *Observer) adoptLookup(m *ircmsg.Message) *request {
	c := o.core
	if isMetadata(m, "SYNC") && c.cache.Waiting() > 0 {
		return c.profileSync.beginSync(c.state.Channel(m.Params[0]))
	}
	if !isMetadata(m, "LIST") {
		return nil
	}
	// The recorded client gave this turn to a LIST where the engine chose a SYNC.
	for _, cmd := range slices.Clone(c.tracker.pending) {
		if cmd.request.class == dripClass && o.unseen[cmd] && isMetadata(&cmd.line, "SYNC") {
			c.tracker.complete(cmd, metadata.ErrUnrecorded)
		}
	}
	if c.tracker.window().busy[dripClass] || c.cache.Refresh(0, m.Params[0]) != nil {
		return nil
	}
	return c.profileSync.beginLookup()
}

func isMetadata(m *ircmsg.Message, subcommand string) bool {
	return m.Command == "METADATA" && strings.EqualFold(wire.Param(m, 1), subcommand)
}
