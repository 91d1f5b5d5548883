package simulator

import (
	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// onMessage relays PRIVMSG, NOTICE, TAGMSG and REDACT.
func (c *client) onMessage(m *ircmsg.Message) {
	s, target := c.server, fold(m.Params[0])
	recipient := s.people[target]
	if isChannel(target) && !c.channels[target] {
		c.reply(irc.ERR_CANNOTSENDTOCHAN, target, "You are not in that channel")
		return
	}
	if !isChannel(target) && recipient == nil {
		c.reply(irc.ERR_NOSUCHNICK, wire.Word(m.Params[0]), "No such nick")
		return
	}
	out := c.from(m.Command, m.Params...)
	out.UpdateTags(m.ClientOnlyTags())
	id := s.newID()
	out.SetTag("msgid", id)
	s.broadcast(out, func(other *client) bool {
		if &other.person == recipient {
			return true
		}
		if other == c {
			return c.caps["echo-message"] || m.Command == "REDACT"
		}
		return other.channels[target]
	})
	if m.Command == "PRIVMSG" {
		s.answer(c, target, id)
	}
}
