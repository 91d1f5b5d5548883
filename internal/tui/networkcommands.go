package tui

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"example.com/sluice/internal/chat"
)

// networkCommands ask the network about its people and channels, or act on the connection.
func networkCommands() []command {
	return []command{
		{"list", "[PATTERN]", "browse the network's channels", listChannels},
		{"who", "[#CHANNEL|MASK]", "list people, with their addresses", who},
		{"whowas", "NICK", "show who last had a nick", sends("WHOWAS", -1)},
		{"ctcp", "NICK REQUEST", "ask someone's client for its VERSION, TIME or a PING", ctcp},
		{"cs", "COMMAND", "send a command to ChanServ", func(u *ui, b *chat.Buffer, text string) error { return message(u, b, "ChanServ "+text) }},
		{"reconnect", "[NETWORK]", "connect to the network anew", onNetwork((*chat.Buffer).Reconnect)},
		{"disconnect", "[NETWORK]", "quit the network until /reconnect", onNetwork((*chat.Buffer).Disconnect)},
	}
}

// onNetwork calls f with the open buffer, or with the server's buffer of the network that is named.
func onNetwork(f func(*chat.Buffer) error) action {
	return func(u *ui, b *chat.Buffer, name string) error {
		for _, other := range append([]*chat.Buffer{b}, u.chat.Buffers()...) {
			if name == "" || strings.EqualFold(other.Network.Name, name) {
				return f(other)
			}
		}
		return fmt.Errorf("there is no network %s", name)
	}
}

func listChannels(u *ui, b *chat.Buffer, conditions string) error {
	u.overlay = &tablePage{table: b.Network.ListChannels(strings.Fields(conditions)...), verb: "join", act: func(channel string) {
		u.overlay = nil
		u.report(b.Network.Join(channel))
	}}
	return nil
}

func who(u *ui, b *chat.Buffer, mask string) error {
	if mask = cmp.Or(firstWord(mask), b.Name); mask == "" {
		return errors.New("usage: /who #CHANNEL|MASK")
	}
	u.overlay = &tablePage{table: b.Network.Who(mask), verb: "profile", act: func(nick string) { showProfile(u, b.Network, nick) }}
	return nil
}

func ctcp(_ *ui, b *chat.Buffer, args string) error {
	words := append(split(args, 3), "", "")
	if words[1] == "" {
		return errors.New("usage: /ctcp NICK REQUEST")
	}
	b.Outbox.CTCP(words[0], words[1], words[2])
	return nil
}

func (u *ui) setStatus(text string) { u.status = text }

var commandName = regexp.MustCompile(`^[a-z][a-z0-9]*$`)

// passOn sends the server a command that the client does not have.
func passOn(u *ui, name, args string) error {
	if !commandName.MatchString(name) {
		return fmt.Errorf("there is no /%s; %s lists the commands, and // sends a slash", name, u.keys.hint("help"))
	}
	return quote(u, u.chat.Current, name+" "+args)
}
