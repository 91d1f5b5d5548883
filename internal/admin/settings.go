package admin

import (
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/storage"
)

// network keeps the rows of [Settings] short.
type network = storage.Network

// Settings lists a network's settings, in the order in which they are applied.
// Secrets are read from standard input in this order too, so a new one goes after the others.
var Settings = []Setting{
	listSetting("url", "a server, as a `URL` such as ircs://irc.example.org; repeat it for several, which are tried in turn", (*network).SetURLs, (*network).URLs),
	textSetting("nick", Text, "your `NICK` (default: the user's name)", func(n *network) *string { return &n.Nick }),
	textSetting("username", Text, "the `NAME` before the @ in your address (default: the nick)", func(n *network) *string { return &n.Username }),
	textSetting("realname", Text, "your real `NAME` (default: the nick)", func(n *network) *string { return &n.Realname }),
	{
		Name: "server-password", Kind: Secret, Usage: "the server's password",
		set:  func(n *network, values []string) { n.ServerPassword, n.ServerPasswords = values[0], nil },
		show: func(n *network) any { return n.ServerPassword != "" || len(n.ServerPasswords) > 0 },
	},
	textSetting("sasl-user", Text, "log in to this `ACCOUNT`; '' for none", func(n *network) *string { return &n.SASLUser }).then(func(n *network) {
		if n.SASLUser == "" {
			n.SASLPassword = ""
		}
	}),
	textSetting("sasl-password", Secret, "the account's password", func(n *network) *string { return &n.SASLPassword }),
	textSetting("sasl-mechanism", Text, "how to log in: plain (the default), scram-sha-256, scram-sha-512 or external, by `NAME`", func(n *network) *string { return &n.SASLMechanism }).normalised(strings.ToUpper),
	switchSetting("sasl-optional", "stay connected, unidentified, when the login fails", func(n *network) *bool { return &n.SASLOptional }),
	switchSetting("plain-passwords", "allow passwords over irc:// to another machine", func(n *network) *bool { return &n.PlainPasswords }),
	textSetting("tls-ca", File, "trust the authorities in this PEM `FILE` in place of the system's", func(n *network) *string { return &n.TLSAuthorities }),
	textSetting("tls-cert", File, "present the client certificate and key in this PEM `FILE`", func(n *network) *string { return &n.TLSIdentity }),
	textSetting("tls-pin", Text, "accept only the certificate with this `SHA256`, whoever signed it; separate several by commas", func(n *network) *string { return &n.TLSPin }),
	switchSetting("no-sts", "ignore the server's demand for TLS, and forget its policy", func(n *network) *bool { return &n.NoSTS }),
	textSetting("bind", Text, "connect from this `ADDRESS` of the bouncer's machine (administrators only)", func(n *network) *string { return &n.Bind }),
	textSetting("proxy", Text, "connect through this `URL`: socks5://[user@]host[:port]", func(n *network) *string { return &n.Proxy }).then(func(n *network) { n.ProxyPassword = "" }),
	textSetting("proxy-password", Secret, "the proxy's password", func(n *network) *string { return &n.ProxyPassword }),
	textSetting("identify", Text, "where there is no SASL, log in by a message to this `SERVICE`: nickserv, q or x; '' for none", func(n *network) *string { return &n.Identify }).normalised(strings.ToLower).then(func(n *network) {
		if n.Identify == "" {
			removeIdentify(n)
		}
	}),
	textSetting("identify-user", Text, "the `ACCOUNT` to identify to (default: the nick)", func(n *network) *string { return &n.IdentifyUser }),
	textSetting("identify-password", Secret, "the password to identify with", func(n *network) *string { return &n.IdentifyPassword }),
	listSetting("on-connect", "send this `LINE` after each login: an IRC command, MSG or WAIT, with %nick% for your nick; may be repeated; '' for none",
		func(n *network, lines []string) { n.OnConnect = lines }, maskedOnConnect),
	textSetting("user-modes", Text, "the user `MODES` to set on each connect, which follow those that you set yourself; '' for none", func(n *network) *string { return &n.UserModes }),
	textSetting("charset", Text, "the legacy `CHARSET` of the network's text, such as windows-1252", func(n *network) *string { return &n.Charset }),
	textSetting("monitor", Text, "tell me when these `NICKS` come and go: bo,cy", func(n *network) *string { return &n.Monitor }).normalised(withoutSpaces),
	switchSetting("no-multiline", "do not use draft/multiline", func(n *network) *bool { return &n.NoMultiline }),
	switchSetting("no-auto-away", "do not show as away while no device is in use", func(n *network) *bool { return &n.NoAutoAway }),
	switchSetting("disabled", "keep the network and its history, and do not connect", func(n *network) *bool { return &n.Disabled }),
	textSetting("keep", Text, "delete history older than this `AGE`, such as 90d (default: keep all)", func(n *network) *string { return &n.Keep }),
	textSetting("keep-joins", Text, "delete joins, parts, quits and nick changes older than this `AGE`", func(n *network) *string { return &n.KeepMembership }),
	switchSetting("capture", "record the network's traffic in the data folder, with secrets masked", func(n *network) *bool { return &n.Capture }),
	textSetting("throttle", Text, "how fast the server lets you send, as a `RULE`: auto, none, 5/2s, ergo, unrealircd, inspircd, ngircd, solanum, hybrid, ircu, ircnet or twitch", func(n *network) *string { return &n.Throttle }),
	textSetting("metadata-keys", Text, "the `KEYS` to subscribe to, or none (default: display-name,avatar)", func(n *network) *string { return &n.MetadataKeys }).normalised(withoutSpaces),
}

func withoutSpaces(list string) string { return strings.ReplaceAll(list, " ", "") }

func removeIdentify(n *network) { n.Identify, n.IdentifyUser, n.IdentifyPassword = "", "", "" }

func removeSASL(n *network) {
	n.SASLUser, n.SASLPassword, n.SASLMechanism, n.SASLOptional = "", "", "", false
}

// maskedOnConnect returns the on-connect lines as they may be shown.
func maskedOnConnect(n *network) (lines []string) {
	for _, line := range n.OnConnect {
		switch step, err := engine.ParseOnConnect(line); {
		case err != nil:
			lines = append(lines, secrets.Mask)
		case step.Wait > 0:
			lines = append(lines, "WAIT "+step.Wait.String())
		default:
			lines = append(lines, strings.Join(append([]string{step.Command.Command}, secrets.OnConnect(&step.Command)...), " "))
		}
	}
	return lines
}
