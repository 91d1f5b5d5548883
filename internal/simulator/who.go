package simulator

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// whoxOrder is the order of the fields in a reply, whatever their order in the query.
const whoxOrder = "tcuihsnfdlaor"

func (c *client) onWho(m *ircmsg.Message) {
	channel := fold(m.Params[0])
	people := c.server.occupants(channel)
	if p := c.server.people[channel]; p != nil {
		channel, people = "*", []*person{p}
	}
	_, query, whox := strings.Cut(wire.Param(m, 1), "%")
	fields, token, _ := strings.Cut(query, ",")
	for _, p := range people {
		flags := "H" + c.prefixesOf(p)
		if p.away != "" {
			flags = "G" + flags[1:]
		}
		if !whox {
			c.reply(irc.RPL_WHOREPLY, channel, username, host, serverName, p.nick, flags, "0 "+p.realname)
			continue
		}
		var row []string
		for i, value := range [len(whoxOrder)]string{
			wire.Word(token), channel, username, "255.255.255.255", host, serverName, p.nick, flags, "0", "0", "0", "n/a", p.realname,
		} {
			if strings.IndexByte(fields, whoxOrder[i]) >= 0 {
				row = append(row, value)
			}
		}
		c.reply(wire.RplWhoX, row...)
	}
	c.reply(irc.RPL_ENDOFWHO, wire.Word(m.Params[0]), "End of WHO")
}

func (c *client) onWhois(m *ircmsg.Message) {
	nick := wire.Word(wire.Last(m))
	if p := c.server.people[fold(nick)]; p == nil {
		c.reply(irc.ERR_NOSUCHNICK, nick, "No such nick")
	} else {
		c.reply(irc.RPL_WHOISUSER, p.nick, username, host, "*", p.realname)
		c.reply(irc.RPL_WHOISSERVER, p.nick, serverName, "A simulated server")
		if p.channels[Channel] {
			c.reply(irc.RPL_WHOISCHANNELS, p.nick, c.prefixesOf(p)+Channel)
		}
		if p.away != "" {
			c.reply(irc.RPL_AWAY, p.nick, p.away)
		}
	}
	c.reply(irc.RPL_ENDOFWHOIS, nick, "End of WHOIS")
}
