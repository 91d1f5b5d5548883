package simulator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

var (
	capabilities = []string{
		"away-notify", "batch", "draft/message-redaction", "draft/metadata-2", "echo-message",
		"labeled-response", "message-tags", "multi-prefix", "server-time",
	}
	validNick = regexp.MustCompile("^[A-}][A-}0-9-]{0,31}$")
)

func (c *client) onCap(m *ircmsg.Message) {
	switch strings.ToUpper(m.Params[0]) {
	case "LS":
		c.negotiating = true
		c.reply("CAP", "LS", strings.Join(capabilities, " "))
	case "REQ":
		c.negotiating = true
		names := strings.Fields(wire.Param(m, 1))
		if slices.ContainsFunc(names, func(name string) bool {
			return !slices.Contains(capabilities, strings.TrimPrefix(name, "-"))
		}) {
			c.reply("CAP", "NAK", m.Params[1])
			return
		}
		c.reply("CAP", "ACK", wire.Param(m, 1))
		for _, name := range names {
			name, off := strings.CutPrefix(name, "-")
			c.caps[name] = !off
		}
	case "END":
		c.negotiating = false
		c.register()
	default:
		c.reply("410", wire.Word(m.Params[0]), "Unknown CAP command")
	}
}

func (c *client) onNick(m *ircmsg.Message) {
	s, nick := c.server, m.Params[0]
	switch holder := s.people[fold(nick)]; {
	case !validNick.MatchString(nick):
		c.reply(irc.ERR_ERRONEUSNICKNAME, wire.Word(nick), "Not a valid nick")
	case holder != nil && holder != &c.person:
		c.reply(irc.ERR_NICKNAMEINUSE, nick, "That nick is taken")
	case c.registered:
		s.broadcast(c.from("NICK", nick), c.canSee)
		delete(s.people, fold(c.nick))
		c.nick, s.people[fold(nick)] = nick, &c.person
	default:
		c.nick = nick
		c.register()
	}
}

func (c *client) onUser(m *ircmsg.Message) {
	c.introduced, c.realname = true, m.Params[3]
	c.register()
}

func (c *client) register() {
	s := c.server
	if c.registered || c.negotiating || !c.introduced || c.nick == "*" {
		return
	}
	if nick := c.nick; s.people[fold(nick)] != nil {
		c.nick = "*"
		c.reply(irc.ERR_NICKNAMEINUSE, nick, "That nick is taken")
		return
	}
	c.registered, s.people[fold(c.nick)] = true, &c.person
	s.clients = append(s.clients, c)
	c.reply(irc.RPL_WELCOME, "Welcome to the simulated network, "+c.nick)
	c.reply(irc.RPL_YOURHOST, "Your host is "+serverName)
	c.reply(irc.RPL_CREATED, "This server was made just for you")
	c.reply(irc.RPL_MYINFO, serverName, "simulator", "i", "notv")
	c.reply(irc.RPL_ISUPPORT, "NETWORK=Simulated", "WHOX", "CASEMAPPING=ascii", "PREFIX=(ov)@+", "CHANTYPES=#",
		"CHANMODES=,,,nt", "NICKLEN=32", "soju.im/SAFERATE", "are supported by this server")
	c.reply(irc.RPL_MOTDSTART, "- Message of the day -")
	c.reply(irc.RPL_MOTD, "- This network is simulated. Its made-up people are in "+Channel+".")
	c.reply(irc.RPL_ENDOFMOTD, "End of MOTD")
}

func (c *client) onPing(m *ircmsg.Message) {
	c.send(wire.From(serverName, "PONG", serverName, m.Params[0]))
}

func (c *client) onQuit(*ircmsg.Message) {
	c.quitting = true
	c.send(wire.New("ERROR", "Goodbye"))
}

func (c *client) onAway(m *ircmsg.Message) {
	news := c.from("AWAY")
	c.away = wire.Param(m, 0)
	if c.away == "" {
		c.reply(irc.RPL_UNAWAY, "You are back")
	} else {
		news.Params = []string{c.away}
		c.reply(irc.RPL_NOWAWAY, "You are away")
	}
	c.server.broadcast(news, func(other *client) bool { return other != c && c.canSee(other) })
}
