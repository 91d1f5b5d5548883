package chat

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/kballard/go-shellquote"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// maxNetworks bounds the connections that a bouncer can make us open.
const maxNetworks = 100

// A Bouncer keeps the client's networks in step with those of a Sluice or soju, and adds new ones.
type Bouncer struct {
	control *Network
}

// Nick returns the nick that the bouncer knows us by.
func (b Bouncer) Nick() string { return b.control.Nick }

// listNetworks drops the networks that the bouncer no longer has. The replies also reach networkChanged, which adds the new.
func (b Bouncer) listNetworks() {
	c := b.control.client
	b.control.conn.query(wire.New("BOUNCER", "LISTNETWORKS"), func(replies []engine.Message, err error) {
		if err != nil {
			return
		}
		for _, n := range slices.Clone(c.networks) {
			if n != b.control && !slices.ContainsFunc(replies, func(m engine.Message) bool { return wire.Param(&m.Message, 1) == n.id }) {
				c.disconnect(n)
			}
		}
		if len(c.networks) == 1 {
			c.front.NoNetworks()
		}
	})
}

// networkChanged handles BOUNCER NETWORK.
func (b Bouncer) networkChanged(m *engine.Message) {
	if len(m.Params) < 3 || m.Params[0] != "NETWORK" {
		return
	}
	c, id, deleted := b.control.client, m.Params[1], m.Params[2] == "*"
	attrs := map[string]string{}
	for attr := range strings.SplitSeq(m.Params[2], ";") {
		key, value, _ := strings.Cut(attr, "=")
		attrs[key] = ircmsg.UnescapeTagValue(value)
	}
	var n *Network
	if i := slices.IndexFunc(c.networks, func(n *Network) bool { return n.id == id }); i >= 0 {
		n = c.networks[i]
	}
	// The name is part of the login, so a renamed network needs a new connection.
	if n != nil && n != b.control && (deleted || cmp.Or(attrs["name"], n.Name) != n.Name) {
		c.disconnect(n)
		n = nil
	}
	if name := cmp.Or(attrs["name"], attrs["host"]); n == nil && name != "" && b.control.unbound() && len(c.networks) <= maxNetworks {
		var err error
		if n, err = c.connect(name, name); err != nil {
			b.control.Server.ShowError(err.Error())
			return
		}
		n.id = id
		c.redirect(b.control.Server, n.Server)
	}
	switch state := attrs["state"]; {
	case n == nil:
	case state == "connected":
		n.upstreamOffline = ""
	case attrs["error"] != "":
		n.upstreamOffline = attrs["error"]
	case state != "" && n.upstreamOffline == "":
		n.upstreamOffline = "the bouncer is " + state
	}
}

// AddNetwork adds a network. Its first channel opens once it is joined.
func (b Bouncer) AddNetwork(network NewNetwork, done func(error)) {
	commands, err := network.commands(b.control.viaSluice)
	if err != nil {
		done(err)
		return
	}
	c := b.control.client
	before := slices.Clone(c.networks)
	b.runAll(commands, func(err error) {
		done(err)
		if err != nil {
			return
		}
		c.awaited, c.chosen = Place{}, false
		// A near server's JOIN can come before the bot's answer, while the front end is still busy.
		for _, n := range c.networks {
			if !slices.Contains(before, n) {
				c.openFirstChannel(n)
			}
		}
	})
}

// runAll sends the bot the commands that add a network, one at a time, until one fails.
func (b Bouncer) runAll(commands [][]string, done func(error)) {
	b.control.conn.query(wire.New("PRIVMSG", botNick, shellquote.Join(commands[0]...)), func(replies []engine.Message, err error) {
		for _, m := range replies {
			if word, text, _ := strings.Cut(m.Text(), ": "); strings.EqualFold(word, "error") {
				err = errors.New(text)
			}
		}
		switch {
		case err != nil:
			done(err)
		case len(commands) > 1:
			b.runAll(commands[1:], done)
		default:
			done(nil)
		}
	})
}
