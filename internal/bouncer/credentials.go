package bouncer

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// ErrPlainPassword refuses a network that would send a password unencrypted.
var ErrPlainPassword = errors.New("without TLS the password would show to the whole path; use ircs:// or wss://, or add --plain-passwords")

// UsesSASL reports whether a network logs in by SASL. A mechanism that needs an account does nothing without one.
func UsesSASL(n storage.Network) bool {
	needsAccount := []engine.Mechanism{"", engine.Plain, engine.ScramSHA256, engine.ScramSHA512}
	return n.SASLUser != "" || !slices.Contains(needsAccount, engine.Mechanism(n.SASLMechanism))
}

// checkLogin reports a login that is incomplete, or that would expose a password.
func checkLogin(n storage.Network) error {
	external := n.SASLMechanism == string(engine.External)
	texts := append([]string{
		n.URL, n.Nick, n.Username, n.Realname, n.ServerPassword, n.SASLUser, n.SASLPassword,
		n.IdentifyUser, n.IdentifyPassword, n.UserModes, n.ProxyPassword, n.Monitor,
	}, n.OnConnect...)
	switch {
	case !utf8.ValidString(strings.Join(texts, " ")):
		return errors.New("names, passwords and on-connect lines must be UTF-8")
	case external && n.TLSIdentity == "":
		return errors.New("an external login needs a client certificate; give it with --tls-cert")
	case !external && n.SASLUser != "" && n.SASLPassword == "":
		return errors.New("a SASL login needs a password; give it with --sasl-password-stdin")
	case n.SASLUser == "" && n.SASLPassword != "":
		return errors.New("a SASL password needs an account; give it with --sasl-user")
	case exposesPassword(n):
		return ErrPlainPassword
	}
	return nil
}

func checkIdentify(n storage.Network) error {
	if n.Identify == "" && n.IdentifyUser+n.IdentifyPassword != "" {
		return errors.New("a login by message needs a service; give --identify nickserv, q or x")
	}
	return nil
}

func exposesPassword(n storage.Network) bool {
	sends := n.ServerPassword != "" || n.SASLPassword != "" && n.SASLMechanism != string(engine.External) ||
		n.IdentifyPassword != "" || slices.ContainsFunc(onConnectCommands(n), holdsPassword)
	address, _ := engine.ParseURL(n.URL)
	return sends && !address.Secure && (!IsLoopback(address.Host) || n.Proxy != "") && !n.PlainPasswords
}

// holdsPassword leaves out channel keys, which may cross a plain connection wherever else they are set.
func holdsPassword(m ircmsg.Message) bool {
	return m.Command != "JOIN" && m.Command != "MODE" && new(secrets.Masker).Params(&m, true, ircstate.New()) != nil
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
