package tui

import (
	"cmp"
	"errors"
	"net"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

func (u *ui) askForNetwork() {
	f := &form{title: "Add a network", fields: []field{
		{label: "Server", hint: "irc.libera.chat"},
		{label: "Nick", hint: u.home.nick},
		{label: "Password", hint: "of that nick's account, if it has one", hidden: true},
		{label: "Channels", hint: "#one, #two"},
	}}
	f.submit = func(values []string) {
		u.home.addNetwork(values[0], cmp.Or(values[1], u.home.nick), values[2], values[3], func(err error) {
			f.err = err
			if err == nil && u.overlay == f {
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
	scheme := "irc+insecure://"
	if address.Secure {
		scheme = "ircs://"
	}
	url := scheme + net.JoinHostPort(address.Host, address.Port)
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
