package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// guesswork is what a Player has worked out about the present connection of a
// log, which may have begun before the log did.
type guesswork struct {
	welcomed bool // the log has shown 001
	resumed  bool // or has shown that it came earlier
	joined   bool // the log has shown a JOIN of ours
	sentNick bool // the client's last line could be part of a registration
	// outside holds channels whose traffic is no sign that we are in them.
	outside map[string]bool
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

func (p *Player) play(e *parsedEntry) {
	m, g := &e.message, &p.guess
	if p.beginsConnection(e) {
		p.Connect()
		p.observer.Connected()
		*g = guesswork{outside: map[string]bool{}}
	}
	state := p.core.State()
	if e.Sent {
		g.noteSent(m, state)
		p.observer.Sent(p.now, e.Line)
		p.flush()
		return
	}
	g.welcomed = g.welcomed || m.Command == irc.RPL_WELCOME
	if !p.core.Ready() && (m.Command == "JOIN" || !g.welcomed) && showsSession(m.Command, m.Source) {
		g.resumed = !g.welcomed
		p.observer.Resume()
	}
	if g.resumed {
		p.fillIn(m)
	}
	p.observer.SetRecover(g.showsMembership(m, state))
	if m.Command == "" {
		p.Receive(e.Line) // for the engine to say what is wrong with it
	} else {
		p.observer.Received(p.now, *m)
		p.flush()
	}
	p.observer.SetRecover(g.resumed)
}

// beginsConnection goes by what a client cannot send, or be sent, twice on one connection.
func (p *Player) beginsConnection(e *parsedEntry) bool {
	m, registered := &e.message, p.guess.welcomed || p.guess.resumed
	if e.Sent {
		return !p.connected || (registered || p.core.Err() != nil) && m.Command == "USER"
	}
	again := m.Command == irc.RPL_WELCOME || m.Command == "CAP" && wire.Param(m, 0) == "*" && wire.Param(m, 1) == "LS" && p.guess.sentNick
	return !p.connected || p.core.Err() != nil || registered && again
}

func (g *guesswork) noteSent(m *ircmsg.Message, state *ircstate.State) {
	// A client that registers sends NICK before the server can answer its CAP LS.
	g.sentNick = m.Command == "NICK" || m.Command == "USER"
	switch name := wire.Param(m, 0); m.Command {
	case "JOIN", "PRIVMSG", "NOTICE", "TAGMSG":
		g.lastSent = *m
	case "NAMES", "TOPIC":
		if state.Channel(name) == nil && len(g.outside) < maxListed {
			g.outside[state.Fold(name)] = true
		}
	}
}

// showsMembership reports whether m proves that we are in any channel that it names.
func (g *guesswork) showsMembership(m *ircmsg.Message, state *ircstate.State) bool {
	own := func(nick string) bool { return state.IsSelf(nick) && len(g.outside) < maxListed }
	switch {
	case m.Command == "JOIN" && state.IsSelf(m.Nick()):
		g.joined = true
	case m.Command == "PART" && own(m.Nick()), m.Command == "KICK" && own(wire.Param(m, 1)):
		g.outside[state.Fold(wire.Param(m, 0))] = true
	}
	if !g.resumed {
		// A log that has the welcome has the joins too, unless someone has cut them out.
		return !g.joined && !wire.IsNumeric(m.Command) && m.Command != "NOTICE"
	}
	return len(g.outside) == 0 || !slices.ContainsFunc(m.Params[:min(len(m.Params), 3)], func(p string) bool { return g.outside[state.Fold(p)] })
}

// fillIn supplies what the missing start of a log would have told the engine.
func (p *Player) fillIn(m *ircmsg.Message) {
	state := p.core.State()
	if state.Self().Name() == "" {
		if nick := cmp.Or(p.opts.Config.Nick, p.addressee, p.guess.ownNick(m, state)); nick != "" && nick != "*" {
			p.observer.AssumeNick(nick)
		}
	}
	if (m.Command == "METADATA" || m.Command == irc.RPL_KEYVALUE) && p.core.Profiles().Dialect() == metadata.None {
		p.observer.Received(p.now, wire.New("CAP", "*", "ACK", string(metadata.Draft2)))
		p.flush()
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
		if !state.ISupport().IsChannel(name) && !strings.ContainsAny(target, "$*.") && target != "AUTH" {
			return target
		}
	}
	return ""
}
