package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/wire"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// guesswork is what a Player has worked out about the present connection of a
// log, which may have begun before the log did.
type guesswork struct {
	welcomed bool // the log has shown 001
	resumed  bool // or has shown that it came earlier
	// lastSent is the recorded client's latest JOIN or message, by which to know its echo.
	lastSent ircmsg.Message
}

// sessionCommands are those that only a registered client is sent.
var sessionCommands = []string{
	"PRIVMSG", "TAGMSG", "JOIN", "PART", "QUIT", "KICK", "NICK", "TOPIC", "MODE", "AWAY", "ACCOUNT", "CHGHOST", "SETNAME", "INVITE", "METADATA",
}

func showsSession(command, source string) bool {
	return slices.Contains(sessionCommands, command) || command == "NOTICE" && strings.Contains(source, "!") ||
		wire.IsNumeric(command) && (command[0] == '3' || command == irc.RPL_KEYVALUE)
}

func (p *Player) play(e *fetched) {
	m, command := &e.message, e.message.Command
	if e.Sent {
		_, command, _ = wire.SplitCommand(e.Line)
	}
	g := &p.guess
	opens := e.Sent && (command == "USER" || command == "PASS") ||
		!e.Sent && (command == irc.RPL_WELCOME || command == "CAP" && wire.Param(m, 0) == "*" && wire.Param(m, 1) == "LS")
	if !p.connected || p.core.Err() != nil && (opens || !e.Sent) || opens && (g.welcomed || g.resumed) {
		p.Connect()
		*g = guesswork{}
	}
	if e.Sent {
		if p.core.State().Self().Name() == "" && (command == "JOIN" || wire.IsChat(command)) {
			g.lastSent, _ = ircmsg.ParseLine(e.Line)
		}
		p.core.Observe(p.now, e.Line)
		p.flush()
		return
	}
	g.welcomed = g.welcomed || command == irc.RPL_WELCOME
	if !p.core.Ready() && (command == "JOIN" || !g.welcomed) && showsSession(command, m.Source) {
		g.resumed = !g.welcomed
		p.core.Resume()
	}
	if g.resumed {
		p.fillIn(m)
	}
	// With the start on record, a reply about a channel is no sign that we are in it.
	p.core.State().Recover = g.resumed || !wire.IsNumeric(command)
	if command == "" {
		p.Receive(e.Line) // for the engine to say what is wrong with it
	} else {
		p.core.ReceiveMessage(p.now, *m)
		p.flush()
	}
	p.core.State().Recover = g.resumed
}

// fillIn supplies what the missing start of a log would have told the engine.
func (p *Player) fillIn(m *ircmsg.Message) {
	state := p.core.State()
	if state.Self().Name() == "" {
		if nick := cmp.Or(p.opts.Config.Nick, p.guess.ownNick(m, state)); nick != "" && nick != "*" {
			state.SetNick(nick)
		}
	}
	if (m.Command == "METADATA" || m.Command == irc.RPL_KEYVALUE) && p.core.Profiles().Dialect() == metadata.None {
		p.Receive("CAP * ACK " + string(metadata.Draft2))
	}
}

// ownNick returns our nick if a message from the server shows it.
func (g *guesswork) ownNick(m *ircmsg.Message, state *ircstate.State) string {
	target := wire.Param(m, 0)
	_, name := state.ISupport().SplitStatus(target)
	switch {
	case target == "":
	case m.Command == g.lastSent.Command && state.Equal(target, wire.Param(&g.lastSent, 0)) &&
		(m.Command == "JOIN" || slices.Equal(m.Params[1:], g.lastSent.Params[1:])):
		return m.Nick()
	case wire.IsNumeric(m.Command), m.Command == "MODE", wire.IsChat(m.Command):
		if !state.ISupport().IsChannel(name) && !strings.ContainsAny(target, "$*.") {
			return target
		}
	}
	return ""
}
