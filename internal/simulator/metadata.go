package simulator

import (
	"maps"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

func (c *client) onMetadata(m *ircmsg.Message) {
	s := c.server
	target, verb, args := wire.Word(m.Params[0]), strings.ToUpper(m.Params[1]), m.Params[2:]
	p := s.people[fold(target)]
	switch {
	case target == "*":
		p = &c.person
	case isChannel(target):
		p = &person{nick: target}
	case verb == "LIST":
		s.lookups = append(s.lookups, target)
	}
	switch {
	case p == nil:
		c.refuse(metadata.InvalidTarget, target, "No such nick")
	case verb == "SUB":
		c.reply(wire.RplMetadataSubOK, args...)
	case verb == "UNSUB":
		c.reply(wire.RplMetadataUnsubOK, args...)
	case verb == "LIST":
		c.values(p, slices.Sorted(maps.Keys(p.profile)))
	case verb == "GET":
		c.values(p, args)
	case verb != "SET" || len(args) == 0:
		c.refuse(metadata.InvalidSubcommand, wire.Word(verb), "Unknown subcommand")
	case !metadata.ValidKey(args[0]):
		c.refuse(metadata.InvalidKey, wire.Word(args[0]), "Not a valid key")
	case p != &c.person:
		c.refuse(metadata.NoPermission, target, args[0], "You may set only your own keys")
	case len(args) == 1:
		delete(p.profile, args[0])
		c.value(p, args[0])
	default:
		p.profile[args[0]] = args[1]
		c.value(p, args[0])
	}
}

func (c *client) values(p *person, keys []string) {
	for _, key := range keys {
		c.value(p, wire.Word(key))
	}
	c.batch("metadata", p.nick)
}

func (c *client) value(p *person, key string) {
	if value, ok := p.profile[key]; ok {
		c.reply(irc.RPL_KEYVALUE, p.nick, key, "*", value)
	} else {
		c.reply(wire.RplKeyNotSet, p.nick, key, "Key not set")
	}
}

func (c *client) refuse(code metadata.Code, params ...string) {
	c.send(wire.From(serverName, "FAIL", append([]string{"METADATA", string(code)}, params...)...))
}
