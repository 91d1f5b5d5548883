package zncconf

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// certificate returns the cert module's client certificate and key, or "".
func (c *converter) certificate(s scope) string {
	if _, loaded := s.take("cert"); !loaded {
		return ""
	}
	text, err := c.moduleFile(s, "cert", "user.pem")
	if err == nil {
		_, err = tls.X509KeyPair([]byte(text), []byte(text))
	}
	switch {
	case err == nil:
		return strings.ToValidUTF8(text, "") // any such bytes are in comments
	case errors.Is(err, fs.ErrNotExist):
		c.leave(s.where, "the cert module's user.pem was not found in ZNC's data folder; if there is one, give it with --tls-cert")
	default:
		c.leave(s.where, "the cert module's user.pem cannot be read as a certificate and its key; give them with --tls-cert")
	}
	return ""
}

// saslLogin takes the first of the sasl module's mechanisms for which n has what it needs.
func (c *converter) saslLogin(s scope, n *storage.Network) error {
	if _, loaded := s.take("sasl"); !loaded {
		return nil
	}
	values, err := c.registry(s, "sasl")
	if err != nil {
		return err
	}
	// Unless told, ZNC tries both. A password was set for this login, while a certificate may be for another network.
	mechanisms := strings.Fields(strings.ToUpper(cmp.Or(values["mechanisms"], "PLAIN EXTERNAL")))
	i := slices.IndexFunc(mechanisms, func(m string) bool {
		if engine.Mechanism(m) == engine.External {
			return n.TLSIdentity != ""
		}
		return values["password"] != "" && slices.Contains([]engine.Mechanism{engine.Plain, engine.ScramSHA256, engine.ScramSHA512}, engine.Mechanism(m))
	})
	switch {
	case i < 0 && values["mechanisms"] != "" && slices.Contains(mechanisms, string(engine.External)):
		c.leave(s.where, "SASL EXTERNAL needs the client certificate; give --tls-cert and --sasl-mechanism external")
		return nil
	case i < 0 && values["password"] != "":
		c.leave(s.where, "Sluice has none of the sasl module's mechanisms; give --sasl-user and --sasl-password-stdin")
		return nil
	case i < 0:
		c.leave(s.where, "no password for the sasl module was found in ZNC's data folder; if it has one, give --sasl-user and --sasl-password-stdin")
		return nil
	case engine.Mechanism(mechanisms[i]) != engine.External:
		n.SASLUser, n.SASLPassword = cmp.Or(values["username"], n.Nick), values["password"]
	case values["password"] != "":
		c.leave(s.where, "it logs in by its certificate, so the sasl module's password is not kept; if that fails, give --sasl-mechanism plain and --sasl-user")
	}
	n.SASLMechanism, n.SASLOptional = mechanisms[i], !isTrue(values["require_auth"])
	return nil
}

// identifyCommands match the values of the nickserv module's IdentifyCmd that do what --identify does. The group is the account.
var identifyCommands = map[engine.Service]*regexp.Regexp{
	engine.NickServ: regexp.MustCompile(`(?i)^(?:NICKSERV|NS|PRIVMSG NickServ) :?IDENTIFY (?:([^\s{\\]+) )?\{password\}$`),
	engine.Q:        regexp.MustCompile(`(?i)^PRIVMSG Q@CServe\.quakenet\.org :?AUTH ([^\s{\\]+) \{password\}$`),
	engine.X:        regexp.MustCompile(`(?i)^PRIVMSG x@channels\.undernet\.org :?LOGIN ([^\s{\\]+) \{password\}$`),
}

// commandEscape is a byte after a backslash in IdentifyCmd, or a name in braces.
var commandEscape = regexp.MustCompile(`\\.|\{[^}]*\}`)

// identifyLogin turns the nickserv module into a login by message. A command or
// a service of the network's own is sent as it was, so that the password goes to nobody new.
func (c *converter) identifyLogin(s scope, n *storage.Network) error {
	argument, loaded := s.take("nickserv")
	if !loaded {
		return nil
	}
	values, err := c.registry(s, "nickserv")
	if err != nil {
		return err
	}
	// The module moves its argument to the registry, and puts this word in its place.
	if argument == "<hidden>" {
		argument = ""
	}
	password := cmp.Or(argument, values["Password"])
	if password == "" {
		c.leave(s.where, "no password for the nickserv module was found in ZNC's data folder; if it has one, give --identify nickserv")
		return nil
	}
	command := cmp.Or(strings.TrimSpace(values["IdentifyCmd"]), "NICKSERV IDENTIFY {password}")
	renamed := !strings.EqualFold(cmp.Or(values["NickServName"], "NickServ"), "NickServ")
	for service, pattern := range identifyCommands {
		match := pattern.FindStringSubmatch(command)
		if match == nil || renamed && service == engine.NickServ {
			continue
		}
		login := &engine.Identify{Service: service, Account: match[1], Password: password}
		if (engine.Config{Nick: "me", Identify: login}).Validate() == nil && utf8.ValidString(login.Account+password) {
			n.Identify, n.IdentifyUser, n.IdentifyPassword = string(service), login.Account, password
			return nil
		}
	}
	line := commandEscape.ReplaceAllStringFunc(clip(command), func(escape string) string {
		if escape[0] == '\\' {
			return escape[1:]
		}
		return map[string]string{"{password}": password}[escape]
	})
	if err := addOnConnect(n, line); err != nil {
		c.leave(s.where, "the nickserv module's command is left out ("+err.Error()+"); give --identify or --on-connect")
	} else {
		c.leave(s.where, "the nickserv module has a command or a service of its own, so it is now an on-connect line, sent without waiting to be asked")
	}
	return nil
}
