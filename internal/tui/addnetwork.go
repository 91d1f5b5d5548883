package tui

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/presets"
)

// askForNetwork offers the well-known networks, and then asks for the rest in a form.
func askForNetwork(u *ui, bouncer *chat.Bouncer) {
	var choices []choice
	offer := func(label string, preset presets.Network) {
		choices = append(choices, choice{label: label, choose: func() { u.overlay = networkForm(u, bouncer, preset) }})
	}
	for _, preset := range presets.All() {
		label := padded(preset.Title, 13) + padded(preset.Host(), 20) + preset.Login.Describe()
		if !preset.TLS() {
			label += ", no TLS"
		}
		offer(label, preset)
	}
	offer("Another network…", presets.Network{})
	u.overlay = newPicker("Add a network", choices)
}

// networkForm asks only for what the preset's login needs. With the zero preset it asks for everything.
func networkForm(u *ui, bouncer *chat.Bouncer, preset presets.Network) *form {
	var (
		name     = &field{label: "Name", hint: "your own name for it"}
		server   = &field{label: "Server", hint: "irc.example.org, or a URL"}
		nick     = &field{label: "Nick", hint: bouncer.Nick()}
		login    = &field{label: "Login", hint: "sasl, unless nickserv, q or x"}
		account  = &field{label: "Account", hint: "the nick"}
		password = &field{label: "Password", hint: "if you have an account", hidden: true}
		channels = &field{label: "Channels", hint: "#one, #two"}
		plain    = &field{label: "No TLS", hint: "type yes to send the password anyway"}
	)
	name.Set(preset.Name)
	server.Set(preset.URL)
	f := &form{title: "Add " + cmp.Or(preset.Title, "another network"), fields: []*field{name, server, nick}}
	switch preset.Login {
	case "":
		f.fields = append(f.fields, login, account, password)
	case presets.NoLogin:
	case presets.Token:
		password.label, password.hint = "Token", "an OAuth token with chat:read and chat:edit"
		f.fields = append(f.fields, password)
	default:
		password.hint = "for " + preset.Login.Describe() + ", if you have an account"
		f.fields = append(f.fields, account, password)
	}
	f.fields = append(f.fields, channels)
	f.submit = func() {
		network := chat.NewNetwork{
			Name: name.value(), Server: server.value(), Nick: cmp.Or(nick.value(), bouncer.Nick()), Channels: channels.value(),
			Login: cmp.Or(preset.Login, presets.Login(strings.ToLower(login.value()))), Account: account.value(), Password: password.String(),
			HideHost: preset.HideHost, PlainPasswords: strings.EqualFold(plain.value(), "yes"),
		}
		bouncer.AddNetwork(network, func(err error) {
			switch f.err = err; {
			case err == nil && u.overlay == f:
				u.overlay = nil
			case errors.Is(err, chat.ErrPlainPassword):
				f.err = fmt.Errorf("%w; allow that, or leave the password empty", err)
				f.focus(plain)
			}
		})
	}
	return f
}
