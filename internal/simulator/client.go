package simulator

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

// A client is one real connection to the Server.
type client struct {
	person
	server *Server
	out    *transport.Writer
	caps   map[string]bool

	negotiating, introduced, registered, quitting bool

	handling bool             // a command of this client's is being handled
	replies  []ircmsg.Message // what it has produced so far
}

var commands = map[string]struct {
	params int
	early  bool // allowed before registration
	handle func(*client, *ircmsg.Message)
}{
	"CAP":      {1, true, (*client).onCap},
	"NICK":     {1, true, (*client).onNick},
	"USER":     {4, true, (*client).onUser},
	"PING":     {1, true, (*client).onPing},
	"PONG":     {0, true, func(*client, *ircmsg.Message) {}},
	"QUIT":     {0, true, (*client).onQuit},
	"AWAY":     {0, false, (*client).onAway},
	"JOIN":     {1, false, (*client).onJoin},
	"PART":     {1, false, (*client).onPart},
	"NAMES":    {1, false, func(c *client, m *ircmsg.Message) { c.names(fold(m.Params[0])) }},
	"TOPIC":    {1, false, (*client).onTopic},
	"LIST":     {0, false, (*client).onList},
	"MODE":     {1, false, (*client).onMode},
	"WHO":      {1, false, (*client).onWho},
	"WHOIS":    {1, false, (*client).onWhois},
	"PRIVMSG":  {2, false, (*client).onMessage},
	"NOTICE":   {2, false, (*client).onMessage},
	"TAGMSG":   {1, false, (*client).onMessage},
	"REDACT":   {2, false, (*client).onMessage},
	"METADATA": {2, false, (*client).onMetadata},
}

// neededCaps names the capability without which a client is not sent a command.
var neededCaps = map[string]string{
	"AWAY": "away-notify", "BATCH": "batch", "REDACT": "draft/message-redaction", "TAGMSG": "message-tags",
}

func (c *client) handle(m *ircmsg.Message) {
	c.handling = true
	switch command, known := commands[m.Command]; {
	case !known:
		c.reply(irc.ERR_UNKNOWNCOMMAND, m.Command, "The simulator does not know this command")
	case !command.early && !c.registered:
		c.reply(irc.ERR_NOTREGISTERED, "Register first")
	case len(m.Params) < command.params:
		c.reply(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	default:
		command.handle(c, m)
	}
	if label := wire.Tag(m, "label"); label != "" && c.caps["labeled-response"] && c.caps["batch"] {
		if len(c.replies) == 0 {
			c.send(wire.From(serverName, "ACK"))
		} else if len(c.replies) > 1 {
			c.batch("labeled-response")
		}
		c.replies[0].SetTag("label", label)
	}
	for _, reply := range c.replies {
		c.write(reply)
	}
	c.handling, c.replies = false, nil
}

// batch wraps the replies so far in a batch of the given type and parameters.
func (c *client) batch(params ...string) {
	if !c.caps["batch"] {
		return
	}
	id, inner := c.server.newID(), c.replies
	c.replies = nil
	c.send(wire.From(serverName, "BATCH", append([]string{"+" + id}, params...)...))
	for _, m := range inner {
		if !m.HasTag("batch") {
			m.SetTag("batch", id)
		}
		c.replies = append(c.replies, m)
	}
	c.send(wire.From(serverName, "BATCH", "-"+id))
}

func (c *client) reply(numeric string, params ...string) {
	c.send(wire.From(serverName, numeric, append([]string{c.nick}, params...)...))
}

// send gives the client its own copy of m, with the tags that it understands.
func (c *client) send(m ircmsg.Message) {
	if needed := neededCaps[m.Command]; needed != "" && !c.caps[needed] {
		return
	}
	own := wire.From(m.Source, m.Command, m.Params...)
	if c.caps["message-tags"] {
		own.UpdateTags(m.AllTags())
	}
	if c.caps["server-time"] {
		own.SetTag("time", time.Now().UTC().Format(wire.TimeFormat))
	}
	if c.handling {
		c.replies = append(c.replies, own)
	} else {
		c.write(own)
	}
}

func (c *client) write(m ircmsg.Message) {
	if line, err := wire.Encode(m); err == nil {
		c.out.Queue(line)
	}
}

// canSee reports whether other is c or shares a channel with it.
func (c *client) canSee(other *client) bool {
	for channel := range c.channels {
		if other.channels[channel] {
			return true
		}
	}
	return other == c
}
