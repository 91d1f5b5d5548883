package tui

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/kballard/go-shellquote"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
)

// maxNetworks bounds the connections that a bouncer can make us open.
const maxNetworks = 100

// discover connects to each of a bouncer's networks, and drops those that it no longer has.
func (n *network) discover() {
	n.query(wire.New("BOUNCER", "LISTNETWORKS"), func(replies []engine.Message, err error) {
		if err != nil {
			return
		}
		listed := map[string]bool{}
		for i := range replies {
			listed[wire.Param(&replies[i].Message, 1)] = true
		}
		for _, other := range slices.Clone(n.networks) {
			if other != n && !listed[other.id] {
				n.drop(other)
			}
		}
		if len(n.networks) == 1 && n.overlay == nil {
			n.askForNetwork()
		}
	})
}

// noteNetwork takes a BOUNCER NETWORK.
func (n *network) noteNetwork(m *engine.Message) {
	if m.Command != "BOUNCER" || wire.Param(&m.Message, 0) != "NETWORK" || len(m.Params) < 3 || n != n.home {
		return
	}
	attrs := map[string]string{}
	for attr := range strings.SplitSeq(m.Params[2], ";") {
		key, value, _ := strings.Cut(attr, "=")
		attrs[key] = ircmsg.UnescapeTagValue(value)
	}
	var subject *network
	if i := slices.IndexFunc(n.networks, func(other *network) bool { return other.id == m.Params[1] }); i >= 0 {
		subject = n.networks[i]
	}
	if renamed := attrs["name"] != "" && subject != nil && attrs["name"] != subject.name; subject != nil && subject != n && (renamed || m.Params[2] == "*") {
		n.drop(subject)
		subject = nil
	}
	if name := cmp.Or(attrs["name"], attrs["host"]); subject == nil && name != "" && n.lists() && len(n.networks) <= maxNetworks {
		var err error
		if subject, err = n.connect(name, name); err != nil {
			n.server.report(err)
			return
		}
		if subject.id, n.networks = m.Params[1], append(n.networks, subject); n.current == n.server {
			n.current, n.view = subject.server, subject.server
		}
	}
	if subject != nil {
		subject.noteState(attrs)
	}
}

func (n *network) noteState(attrs map[string]string) {
	switch state := attrs["state"]; {
	case state == "connected":
		n.upstreamFault = ""
	case attrs["error"] != "":
		n.upstreamFault = attrs["error"]
	case state != "" && n.upstreamFault == "":
		n.upstreamFault = "the bouncer is " + state
	}
}

func (u *ui) drop(n *network) {
	n.stop()
	if u.networks = slices.DeleteFunc(u.networks, func(other *network) bool { return other == n }); u.current.network == n {
		u.open(u.listed()[0])
	}
}

func (u *ui) askForNetwork() {
	f := &form{title: "Add a network", fields: []field{
		{label: "Server", hint: "irc.libera.chat"},
		{label: "Nick", hint: u.home.nick},
		{label: "Password", hint: "of that nick's account, if it has one", hidden: true},
		{label: "Channels", hint: "#one, #two"},
	}}
	f.submit = func(values []string) {
		u.home.addNetwork(values[0], cmp.Or(values[1], u.home.nick), values[2], values[3], func(err error) {
			if f.err = err; err == nil && u.overlay == f {
				u.overlay, u.chosen, u.Last = nil, false, Place{}
			}
		})
	}
	u.overlay = f
}

func (n *network) addNetwork(server, nick, password, channels string, done func(error)) {
	if !strings.Contains(server, "://") {
		server = "ircs://" + server
	}
	address, err := engine.ParseURL(server)
	if err != nil {
		done(err)
		return
	}
	name := address.Host
	if labels := strings.Split(name, "."); len(labels) > 1 && net.ParseIP(name) == nil {
		name = labels[len(labels)-2]
	}
	name = strings.Trim(strings.ReplaceAll(name, ":", "-"), "-")
	if !n.sluice {
		n.tellBot(sojuCommands(name, address, nick, password, channels), done)
		return
	}
	args := []string{"network", "add", name, server, "--nick=" + nick, "--join=" + channels}
	if password != "" {
		args = append(args, "--sasl-user="+nick, "--sasl-password="+password)
	}
	n.tellBot([][]string{args}, done)
}

// sojuCommands add a network by way of soju's bot, since BOUNCER ADDNETWORK takes neither an account nor channels.
func sojuCommands(name string, address engine.Address, nick, password, channels string) [][]string {
	url := map[bool]string{true: "ircs://", false: "irc+insecure://"}[address.Secure] + net.JoinHostPort(address.Host, address.Port)
	commands := [][]string{{"network", "create", "-name", name, "-addr", url, "-nick", nick, "-enabled", "false"}}
	if password != "" {
		commands = append(commands, []string{"sasl", "set-plain", "-network", name, nick, password})
	}
	for channel := range strings.FieldsSeq(strings.ReplaceAll(channels, ",", " ")) {
		commands = append(commands, []string{"channel", "create", channel + "/" + name})
	}
	return append(commands, []string{"network", "update", name, "-enabled", "true"})
}

// tellBot runs commands until one fails.
func (n *network) tellBot(commands [][]string, done func(error)) {
	n.query(wire.New("PRIVMSG", botNick, shellquote.Join(commands[0]...)), func(replies []engine.Message, err error) {
		for _, m := range replies {
			if word, text, _ := strings.Cut(m.Text(), ": "); strings.EqualFold(word, "error") {
				err = errors.New(text)
			}
		}
		if err != nil || len(commands) == 1 {
			done(err)
		} else {
			n.tellBot(commands[1:], done)
		}
	})
}
