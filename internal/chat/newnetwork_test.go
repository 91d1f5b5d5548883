package chat

import (
	"strings"
	"testing"

	"example.com/sluice/internal/presets"
)

func TestCommandsThatAddANetwork(t *testing.T) {
	for _, c := range []struct {
		network      NewNetwork
		sluice, soju string
	}{
		{NewNetwork{Server: "irc.example.org"}, "add example ircs://irc.example.org --nick=bo --join=;", "-name example -addr ircs://irc.example.org:6697"},
		{NewNetwork{Name: "work", Server: "irc.example.org", Account: "b", Password: "pw"}, "--sasl-user=b --sasl-password=pw", "sasl set-plain -network work b pw"},
		{NewNetwork{Server: "irc.oftc.net", Password: "pw"}, "--identify=nickserv --identify-user=bo --identify-password=pw", "-connect-command NICKSERV IDENTIFY pw"},
		{NewNetwork{Server: "irc.oftc.net", Account: "b", Password: "pw"}, "--identify-user=b ", "only to the nick's own account"},
		{NewNetwork{Server: "irc://irc.quakenet.org", Password: "pw"}, ErrPlainPassword.Error(), ErrPlainPassword.Error()},
		{
			NewNetwork{Server: "irc://irc.quakenet.org", Password: "pw", HideHost: true, PlainPasswords: true},
			"--identify=q --identify-user=bo --identify-password=pw --on-connect=MODE %nick% +x --plain-passwords",
			"PRIVMSG Q@CServe.quakenet.org :AUTH bo pw -connect-command MODE bo +x",
		},
		{NewNetwork{Server: "irc.chat.twitch.tv", Password: "abc"}, "--server-password=oauth:abc", "-pass oauth:abc"},
		{NewNetwork{Server: "a.test", Login: presets.NoLogin, Password: "pw"}, "has no accounts", "has no accounts"},
		{NewNetwork{Server: "a.test", Login: "kerberos"}, "no login", "no login"},
		{NewNetwork{Server: "a.test", Name: "--help"}, "cannot start with -", "cannot start with -"},
		{NewNetwork{}, "give a server", "give a server"},
	} {
		c.network.Nick = "bo"
		for sluice, want := range map[bool]string{true: c.sluice, false: c.soju} {
			commands, err := c.network.commands(sluice)
			var got strings.Builder
			if err != nil {
				got.WriteString(err.Error())
			}
			for _, command := range commands {
				got.WriteString(strings.Join(command, " ") + ";")
			}
			if !strings.Contains(got.String(), want) {
				t.Errorf("%+v gives %q, which lacks %q", c.network, &got, want)
			}
		}
	}
}
