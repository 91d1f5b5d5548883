package admin

import (
	"fmt"
	"strings"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// A SettingKind says how a setting's value is given.
type SettingKind uint8

// The kinds of setting.
const (
	Text   SettingKind = iota
	Switch             // "true" or "false"
	Secret             // never an argument
	File               // the contents of a file that is named
)

// A Setting is one of a network's settings, as users name it.
type Setting struct {
	Name  string
	Kind  SettingKind
	Usage string
	set   func(n *storage.Network, value string)
}

// Settings lists a network's settings, in the order in which they are applied.
var Settings = []Setting{
	{"url", Text, "the server, as a `URL` such as ircs://irc.example.org", func(n *storage.Network, v string) { n.URL = v }},
	{"nick", Text, "your `NICK` (default: the user's name)", func(n *storage.Network, v string) { n.Nick = v }},
	{"username", Text, "the `NAME` before the @ in your address (default: the nick)", func(n *storage.Network, v string) { n.Username = v }},
	{"realname", Text, "your real `NAME` (default: the nick)", func(n *storage.Network, v string) { n.Realname = v }},
	{"server-password", Secret, "the server's password", func(n *storage.Network, v string) { n.ServerPassword = v }},
	{"sasl-user", Text, "log in to this `ACCOUNT`; '' for none", func(n *storage.Network, v string) {
		n.SASLUser = v
		if v == "" {
			n.SASLPassword = ""
		}
	}},
	{"sasl-password", Secret, "the account's password", func(n *storage.Network, v string) { n.SASLPassword = v }},
	{"sasl-mechanism", Text, "how to log in: plain (the default), scram-sha-256, or external, by `NAME`", func(n *storage.Network, v string) { n.SASLMechanism = strings.ToUpper(v) }},
	{"sasl-optional", Switch, "stay connected, unidentified, when the login fails", func(n *storage.Network, v string) { n.SASLOptional = v == "true" }},
	{"plain-passwords", Switch, "allow passwords over irc:// to another machine", func(n *storage.Network, v string) { n.PlainPasswords = v == "true" }},
	{"tls-ca", File, "trust the authorities in this PEM `FILE` in place of the system's", func(n *storage.Network, v string) { n.TLSAuthorities = v }},
	{"tls-cert", File, "present the client certificate and key in this PEM `FILE`", func(n *storage.Network, v string) { n.TLSIdentity = v }},
	{"tls-pin", Text, "accept only the certificate with this `SHA256`, whoever signed it", func(n *storage.Network, v string) { n.TLSPin = v }},
	{"no-sts", Switch, "ignore the server's demand for TLS, and forget its policy", func(n *storage.Network, v string) { n.NoSTS = v == "true" }},
	{"proxy", Text, "connect through this `URL`: socks5://[user@]host[:port]", func(n *storage.Network, v string) { n.Proxy, n.ProxyPassword = v, "" }},
	{"proxy-password", Secret, "the proxy's password", func(n *storage.Network, v string) { n.ProxyPassword = v }},
	{"charset", Text, "the legacy `CHARSET` of the network's text, such as windows-1252", func(n *storage.Network, v string) { n.Charset = v }},
	{"monitor", Text, "tell me when these `NICKS` come and go: bo,cy", func(n *storage.Network, v string) { n.Monitor = strings.ReplaceAll(v, " ", "") }},
	{"no-multiline", Switch, "do not use draft/multiline", func(n *storage.Network, v string) { n.NoMultiline = v == "true" }},
	{"no-auto-away", Switch, "do not show as away while no device is in use", func(n *storage.Network, v string) { n.NoAutoAway = v == "true" }},
	{"disabled", Switch, "keep the network and its history, and do not connect", func(n *storage.Network, v string) { n.Disabled = v == "true" }},
	{"keep", Text, "delete history older than this `AGE`, such as 90d (default: keep all)", func(n *storage.Network, v string) { n.Keep = v }},
	{"keep-joins", Text, "delete joins, parts, quits and nick changes older than this `AGE`", func(n *storage.Network, v string) { n.KeepMovements = v }},
	{"capture", Switch, "record the network's traffic in the data folder, with secrets masked", func(n *storage.Network, v string) { n.Capture = v == "true" }},
	{"throttle", Text, "how fast the server lets you send, as a `RULE`: auto, none, 5/2s, ergo, unrealircd, inspircd or ngircd", func(n *storage.Network, v string) { n.Throttle = v }},
	{"metadata-keys", Text, "the `KEYS` to subscribe to, or none (default: display-name,avatar)", func(n *storage.Network, v string) { n.MetadataKeys = strings.ReplaceAll(v, " ", "") }},
}

// Values holds the settings that were given, by name.
type Values map[string]string

// change returns what applies the values on behalf of caller.
func (values Values) change(caller bouncer.Caller) (func(*storage.Network), error) {
	if values["capture"] == "true" && !caller.Admin {
		return nil, fmt.Errorf("--capture writes to the bouncer's disk, and %w", errNotAdmin)
	}
	apply := func(n *storage.Network) {
		for _, s := range Settings {
			if value, given := values[s.Name]; given {
				s.set(n, value)
			}
		}
	}
	return func(n *storage.Network) {
		// An administrator allows the private addresses that a user has set by giving them again.
		caller.Change(n, apply)
		if caller.Admin && values["url"] != "" && (values["proxy"] != "" || n.Proxy == "") {
			n.Restricted = false
		}
	}, nil
}
