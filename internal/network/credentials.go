package network

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// ErrPlainPassword refuses a network that would send a password unencrypted.
var ErrPlainPassword = errors.New("without TLS the password would be sent unencrypted; use ircs:// or wss://, or add --plain-passwords")

// UsesSASL reports whether a network logs in by SASL. A mechanism that needs an account does nothing without one.
func UsesSASL(n storage.Network) bool {
	needsAccount := []engine.Mechanism{"", engine.Plain, engine.ScramSHA256, engine.ScramSHA512}
	return n.SASLUser != "" || !slices.Contains(needsAccount, engine.Mechanism(n.SASLMechanism))
}

// checkLogin reports a login that is incomplete, or that would expose a password.
func checkLogin(n storage.Network) error {
	external := n.SASLMechanism == string(engine.External)
	texts := slices.Concat([]string{
		n.Nick, n.Username, n.Realname, n.ServerPassword, n.SASLUser, n.SASLPassword,
		n.IdentifyUser, n.IdentifyPassword, n.UserModes, n.ProxyPassword, n.Monitor,
	}, n.URLs(), n.OnConnect, slices.Collect(maps.Values(n.ServerPasswords)))
	switch {
	case !utf8.ValidString(strings.Join(texts, " ")):
		return errors.New("names, passwords and on-connect lines must be UTF-8")
	case external && n.TLSIdentity == "":
		return errors.New("an external login needs a client certificate; make one with 'network cert', or give it with --tls-cert")
	case !external && n.SASLUser != "" && n.SASLPassword == "":
		return errors.New("a SASL login needs a password; give it with --sasl-password-stdin")
	case n.SASLUser == "" && n.SASLPassword != "":
		return errors.New("a SASL password needs an account; give it with --sasl-user")
	case slices.ContainsFunc(n.URLs(), func(url string) bool { return ExposesPassword(n, url) }):
		return ErrPlainPassword
	}
	return nil
}

func checkIdentify(n storage.Network) error {
	switch {
	case n.Identify == "" && n.IdentifyUser+n.IdentifyPassword != "":
		return errors.New("a login by message needs a service; give --identify nickserv, q or x")
	case n.Identify != "" && n.IdentifyPassword == "":
		return errors.New("a login by message needs a password; give it with --identify-password-stdin, or remove the login with --identify ''")
	}
	return nil
}

// ExposesPassword reports whether connecting to one of a network's servers
// would send a password in clear, which the user has not allowed.
func ExposesPassword(n storage.Network, url string) bool {
	sends := n.ServerPassword+n.ServerPasswords[url] != "" || n.SASLPassword != "" && n.SASLMechanism != string(engine.External) ||
		n.IdentifyPassword != "" || slices.ContainsFunc(onConnectCommands(n), holdsPassword)
	address, _ := engine.ParseURL(url)
	return sends && !address.Secure && (!dial.IsLoopback(address.Host) || n.Proxy != "") && !n.PlainPasswords
}

// holdsPassword does not count channel keys, which a JOIN may send over a plain connection anyway.
func holdsPassword(m ircmsg.Message) bool {
	return m.Command != "JOIN" && m.Command != "MODE" && new(secrets.Masker).Params(&m, true, ircstate.New().State) != nil
}

// onConnectCommands returns the commands among a network's on-connect lines.
func onConnectCommands(n storage.Network) (commands []ircmsg.Message) {
	for _, line := range n.OnConnect {
		if step, err := engine.ParseOnConnect(line); err == nil && step.Wait == 0 {
			commands = append(commands, step.Command)
		}
	}
	return commands
}

// KeepServerPasswords returns the passwords of a network's servers after a
// change of its URLs. A new URL takes that of an old one with the same host, and never another host's.
func KeepServerPasswords(n storage.Network, oldURLs []string) (passwords map[string]string) {
	for _, url := range n.URLs() {
		from := url
		if i := slices.IndexFunc(oldURLs, func(old string) bool { return sameHost(old, url) }); i >= 0 && !slices.Contains(oldURLs, url) {
			from = oldURLs[i]
		}
		if password := n.ServerPasswords[from]; password != "" {
			if passwords == nil {
				passwords = map[string]string{}
			}
			passwords[url] = password
		}
	}
	return passwords
}

func sameHost(url, other string) bool {
	a, _ := engine.ParseURL(url)
	b, _ := engine.ParseURL(other)
	return strings.EqualFold(a.Host, b.Host)
}
