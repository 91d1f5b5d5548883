package chat

import (
	"errors"
	"strconv"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/kballard/go-shellquote"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// Reconnect has the bouncer connect to the buffer's network anew. Without a
// bouncer, or while that is out of reach, it renews the client's own connection.
func (b *Buffer) Reconnect() error {
	if n := b.Network; n.viaBouncer && n.ready && !n.unbound() {
		switchUpstream(b, true)
	} else {
		n.conn.client.Reconnect()
	}
	return nil
}

// Disconnect has the bouncer, or without one the client, quit the buffer's network until [Buffer.Reconnect].
func (b *Buffer) Disconnect() error {
	switch n := b.Network; {
	case !n.viaBouncer || n.unbound():
		n.conn.client.Disconnect()
	case !n.ready:
		return errors.New("the bouncer is out of reach, so it cannot be told to disconnect")
	default:
		switchUpstream(b, false)
	}
	return nil
}

// switchUpstream goes by way of the bot, which knows a network by its name. A login that chose the network tells us only its id.
func switchUpstream(b *Buffer, on bool) {
	n := b.Network
	n.conn.query(wire.New("BOUNCER", "LISTNETWORKS"), func(networks []engine.Message, _ error) {
		name := n.Name
		for _, m := range networks {
			if attrs, err := ircmsg.ParseLine("@" + m.Text() + " NETWORK"); err == nil && wire.Param(&m.Message, 1) == n.id && attrs.HasTag("name") {
				name = wire.Tag(&attrs, "name")
			}
		}
		command := []string{"network", "update", name, "-enabled", strconv.FormatBool(on)}
		if n.viaSluice && on {
			command = []string{"network", "reconnect", name}
		} else if n.viaSluice {
			command = []string{"network", "disconnect", name}
		}
		n.conn.query(wire.New("PRIVMSG", botNick, shellquote.Join(command...)), func(replies []engine.Message, err error) {
			for _, m := range replies {
				if m.Nick() == botNick {
					b.show(Info, m.Text())
				}
			}
			if err != nil {
				b.ShowError("The bouncer did not do that: " + explain(err))
			}
		})
	})
}
