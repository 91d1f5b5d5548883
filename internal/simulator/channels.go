package simulator

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

func isChannel(name string) bool { return strings.HasPrefix(name, "#") && wire.IsWord(name) }

// occupants returns the members and clients who are in channel.
func (s *Server) occupants(channel string) (people []*person) {
	for _, p := range s.members {
		if p.channels[channel] {
			people = append(people, p)
		}
	}
	for _, c := range s.clients {
		if c.channels[channel] {
			people = append(people, &c.person)
		}
	}
	return people
}

func (c *client) onJoin(m *ircmsg.Message) {
	for channel := range strings.SplitSeq(fold(m.Params[0]), ",") {
		if !isChannel(channel) {
			c.reply(irc.ERR_NOSUCHCHANNEL, wire.Word(channel), "No such channel")
		} else if !c.channels[channel] {
			c.channels[channel] = true
			c.server.broadcast(c.from("JOIN", channel), in(channel))
			if channel == Channel {
				c.topic()
				c.server.startChatter()
			}
			c.names(channel)
		}
	}
}

func (c *client) onPart(m *ircmsg.Message) {
	for channel := range strings.SplitSeq(fold(m.Params[0]), ",") {
		if !c.channels[channel] {
			c.reply(irc.ERR_NOTONCHANNEL, wire.Word(channel), "You are not in that channel")
			continue
		}
		c.server.broadcast(c.from("PART", append([]string{channel}, m.Params[1:]...)...), in(channel))
		delete(c.channels, channel)
	}
}

func (c *client) names(channel string) {
	channel = wire.Word(channel)
	entries := func(yield func(string) bool) {
		for _, p := range c.server.occupants(channel) {
			if !yield(c.prefixesOf(p) + p.nick) {
				return
			}
		}
	}
	for group := range wire.Pack(entries, wire.MaxBody-128, 0) {
		c.reply(irc.RPL_NAMREPLY, "=", channel, strings.Join(group, " "))
	}
	c.reply(irc.RPL_ENDOFNAMES, channel, "End of NAMES")
}

func (c *client) prefixesOf(p *person) string {
	if c.caps["multi-prefix"] || p.prefixes == "" {
		return p.prefixes
	}
	return p.prefixes[:1]
}

func (c *client) topic() {
	c.reply(irc.RPL_TOPIC, Channel, "Everyone here is simulated. Say hello, or scroll the member list and watch profiles load.")
}

func (c *client) onTopic(m *ircmsg.Message) {
	switch channel := wire.Word(fold(m.Params[0])); {
	case len(m.Params) > 1:
		c.reply(irc.ERR_CHANOPRIVSNEEDED, channel, "You are not an operator")
	case channel == Channel:
		c.topic()
	default:
		c.reply(irc.RPL_NOTOPIC, channel, "No topic is set")
	}
}

func (c *client) onMode(m *ircmsg.Message) {
	switch target := fold(m.Params[0]); {
	case !isChannel(target):
		c.reply(irc.RPL_UMODEIS, "+i")
	case len(m.Params) == 1:
		c.reply(irc.RPL_CHANNELMODEIS, target, "+nt")
	case len(m.Params) == 2 && strings.TrimPrefix(m.Params[1], "+") == "b":
		c.reply(irc.RPL_ENDOFBANLIST, target, "End of bans")
	default:
		c.reply(irc.ERR_CHANOPRIVSNEEDED, target, "You are not an operator")
	}
}
