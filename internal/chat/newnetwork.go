package chat

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/presets"
	"example.com/sluice/internal/quirks"
)

// ErrPlainPassword reports that a password would cross the internet unencrypted, and [NewNetwork.PlainPasswords] is not set.
var ErrPlainPassword = errors.New("this server has no TLS, so anyone on the way could read your password")

// A NewNetwork is what the user gives to add a network.
type NewNetwork struct {
	// Name defaults to the server's domain. Server is a URL, or a host that is reached by TLS.
	Name, Server, Nick string
	// Login is how Password is given, and defaults to that of a well-known server, or else SASL. Account defaults to Nick.
	Login             presets.Login
	Account, Password string
	// HideHost sets user mode +x after the login.
	HideHost, PlainPasswords bool
	// Channels is a comma-separated list.
	Channels string
}

// complete checks n and fills in its defaults.
func (n *NewNetwork) complete() (engine.Address, error) {
	if n.Server == "" {
		return engine.Address{}, errors.New("give a server, such as irc.example.org")
	}
	if !strings.Contains(n.Server, "://") {
		n.Server = "ircs://" + n.Server
	}
	address, err := engine.ParseURL(n.Server)
	if err != nil {
		return address, err
	}
	known, _ := presets.Find(address.Host)
	n.Name, n.Account = cmp.Or(n.Name, known.Name, nameOf(address.Host)), cmp.Or(n.Account, n.Nick)
	n.Login = cmp.Or(n.Login, known.Login, presets.SASL)
	switch {
	case strings.HasPrefix(n.Name, "-") || strings.ContainsAny(n.Name, " /@"):
		return address, errors.New("a network's name cannot start with -, or have a space, / or @")
	case n.Login.Describe() == "":
		return address, fmt.Errorf("there is no login %q; write sasl, nickserv, q, x or token", n.Login)
	case n.Password == "":
		n.Login, n.HideHost = presets.NoLogin, false
	case n.Login == presets.NoLogin:
		return address, errors.New("this network has no accounts, so leave the password empty")
	case !address.Secure && !dial.IsLoopback(address.Host) && !n.PlainPasswords:
		return address, ErrPlainPassword
	case n.Login == presets.Token:
		n.Password = "oauth:" + strings.TrimPrefix(n.Password, "oauth:")
	}
	return address, nil
}

func nameOf(host string) string {
	if labels := strings.Split(host, "."); len(labels) > 1 && net.ParseIP(host) == nil {
		host = labels[len(labels)-2]
	}
	return strings.Trim(strings.ReplaceAll(host, ":", "-"), "-")
}

// commands returns what to tell the bot of Sluice, or else of soju.
func (n NewNetwork) commands(sluice bool) ([][]string, error) {
	address, err := n.complete()
	switch {
	case err != nil:
		return nil, err
	case sluice:
		return [][]string{n.sluiceCommand()}, nil
	default:
		return n.sojuCommands(address)
	}
}

func (n NewNetwork) sluiceCommand() []string {
	args := []string{"network", "add", n.Name, n.Server, "--nick=" + n.Nick, "--join=" + n.Channels}
	for _, s := range n.Login.Settings(n.Account, n.Password, n.HideHost) {
		args = append(args, "--"+s.Name+"="+s.Value)
	}
	if n.PlainPasswords {
		args = append(args, "--plain-passwords")
	}
	return args
}

// sojuCommands go by way of soju's bot, since BOUNCER ADDNETWORK takes neither an account nor channels.
func (n NewNetwork) sojuCommands(address engine.Address) ([][]string, error) {
	scheme := "irc+insecure://"
	if address.Secure {
		scheme = "ircs://"
	}
	create := []string{"network", "create", "-name", n.Name, "-addr", scheme + net.JoinHostPort(address.Host, address.Port), "-nick", n.Nick, "-enabled", "false"}
	var after [][]string
	switch n.Login {
	case presets.NoLogin:
	case presets.SASL:
		after = append(after, []string{"sasl", "set-plain", "-network", n.Name, n.Account, n.Password})
	case presets.Token:
		create = append(create, "-pass", n.Password)
	case presets.NickServ:
		// soju sends a fixed line, and services disagree on where in it an account goes.
		if !strings.EqualFold(n.Account, n.Nick) {
			return nil, errors.New("through soju, NickServ can log in only to the nick's own account, so leave the account empty")
		}
		// Unlike a message, the server's command cannot reach someone who has taken the nick NickServ.
		create = append(create, "-connect-command", "NICKSERV IDENTIFY "+n.Password)
	case presets.Q, presets.X:
		service := quirks.ServiceNamed(string(n.Login))
		create = append(create, "-connect-command", "PRIVMSG "+service.Address+" :"+service.Login(&quirks.Family{}, n.Account, n.Password))
	}
	if n.HideHost {
		create = append(create, "-connect-command", "MODE "+n.Nick+" +x")
	}
	for channel := range strings.FieldsSeq(strings.ReplaceAll(n.Channels, ",", " ")) {
		after = append(after, []string{"channel", "create", channel + "/" + n.Name})
	}
	return append(append([][]string{create}, after...), []string{"network", "update", n.Name, "-enabled", "true"}), nil
}
