package admin

import (
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/storage"
)

// stored keeps the rows of [Settings] short.
type stored = storage.Network

// Settings lists a network's settings, in the order in which they are applied.
// Secrets are read from standard input in this order too, so a new one goes after the others.
var Settings = []Setting{
	listSetting("url", "the server's `URL`, such as ircs://irc.libera.chat; repeat the flag to add fallback servers", (*stored).SetURLs, (*stored).URLs),
	textSetting("nick", Text, "your `NICK` on the network (default: your Sluice user name)", func(n *stored) *string { return &n.Nick }),
	textSetting("username", Text, "your ident: the `NAME` before the @ in your hostmask (default: the nick)", func(n *stored) *string { return &n.Username }),
	textSetting("realname", Text, "the real `NAME` that WHOIS shows (default: the nick)", func(n *stored) *string { return &n.Realname }),
	{
		Name: "server-password", Kind: Secret, Usage: "the server password",
		set: func(n *stored, values []string) { n.ServerPassword, n.ServerPasswords = values[0], nil },
		show: func(n *stored) SettingValue {
			return SettingValue{On: n.ServerPassword != "" || len(n.ServerPasswords) > 0}
		},
	},
	textSetting("sasl-user", Text, "log in to this services `ACCOUNT` with SASL; '' removes the login", func(n *stored) *string { return &n.SASLUser }).then(func(n *stored) {
		if n.SASLUser == "" {
			n.SASLPassword = ""
		}
	}),
	textSetting("sasl-password", Secret, "the SASL password", func(n *stored) *string { return &n.SASLPassword }),
	textSetting("sasl-mechanism", Text, "the SASL `MECHANISM`: plain (default), scram-sha-256, scram-sha-512 or external", func(n *stored) *string { return &n.SASLMechanism }).normalised(strings.ToUpper),
	switchSetting("sasl-optional", "stay connected even if the SASL login fails", func(n *stored) *bool { return &n.SASLOptional }),
	switchSetting("plain-passwords", "allow sending passwords without TLS to a server on another machine", func(n *stored) *bool { return &n.PlainPasswords }),
	textSetting("tls-ca", File, "trust the CA certificates in this PEM `FILE` instead of the system's", func(n *stored) *string { return &n.TLSAuthorities }),
	textSetting("tls-cert", File, "use the client certificate and key in this PEM `FILE` (CertFP)", func(n *stored) *string { return &n.TLSIdentity }),
	textSetting("tls-pin", Text, "accept only the server certificate with this `SHA256` fingerprint, even if self-signed; separate several with commas", func(n *stored) *string { return &n.TLSPin }),
	switchSetting("no-sts", "ignore the server's strict transport security (STS) policy, and forget the saved one", func(n *stored) *bool { return &n.NoSTS }),
	textSetting("bind", Text, "connect from this local `ADDRESS`, like ZNC's BindHost (administrators only)", func(n *stored) *string { return &n.Bind }),
	textSetting("proxy", Text, "connect through the SOCKS5 proxy at this `URL`: socks5://[user@]host[:port]", func(n *stored) *string { return &n.Proxy }).then(func(n *stored) { n.ProxyPassword = "" }),
	textSetting("proxy-password", Secret, "the proxy password", func(n *stored) *string { return &n.ProxyPassword }),
	textSetting("identify", Text, "on a network without SASL, log in by messaging this `SERVICE`: nickserv, q or x; '' removes the login", func(n *stored) *string { return &n.Identify }).normalised(strings.ToLower).then(func(n *stored) {
		if n.Identify == "" {
			removeIdentify(n)
		}
	}),
	textSetting("identify-user", Text, "the `ACCOUNT` for --identify (default: the nick)", func(n *stored) *string { return &n.IdentifyUser }),
	textSetting("identify-password", Secret, "the password for --identify", func(n *stored) *string { return &n.IdentifyPassword }),
	listSetting("on-connect", "send this `LINE` on each connect, such as 'MODE %nick% +g', 'MSG TARGET TEXT' or 'WAIT 2s'; may be repeated; '' clears the list",
		func(n *stored, lines []string) { n.OnConnect = lines }, maskedOnConnect),
	textSetting("user-modes", Text, "set these user `MODES` on each connect, such as +x-w; modes that you set from a client are saved here too; '' for none", func(n *stored) *string { return &n.UserModes }),
	textSetting("charset", Text, "the network's `CHARSET` if it is not UTF-8, such as windows-1252", func(n *stored) *string { return &n.Charset }),
	textSetting("monitor", Text, "get a notice when these `NICKS` connect or quit, such as bo,cy", func(n *stored) *string { return &n.Monitor }).normalised(withoutSpaces),
	switchSetting("no-multiline", "do not use the draft/multiline capability", func(n *stored) *bool { return &n.NoMultiline }),
	switchSetting("no-auto-away", "do not mark you as away when none of your clients is active", func(n *stored) *bool { return &n.NoAutoAway }),
	switchSetting("disabled", "do not connect, but keep the network's settings and history", func(n *stored) *bool { return &n.Disabled }),
	textSetting("keep", Text, "delete history older than this `AGE`, such as 90d (default: keep everything)", func(n *stored) *string { return &n.Keep }),
	textSetting("keep-joins", Text, "delete joins, parts, quits and nick changes older than this `AGE`", func(n *stored) *string { return &n.KeepMembership }),
	switchSetting("capture", "record the raw IRC traffic in the data folder, with passwords masked, for 'sluice replay'", func(n *stored) *bool { return &n.Capture }),
	textSetting("throttle", Text, "the server's flood limit, as a `RULE`: auto, none, a rate such as 5/2s, or one of "+strings.Join(quirks.Names(), ", "), func(n *stored) *string { return &n.Throttle }),
	textSetting("metadata-keys", Text, "the IRCv3 metadata `KEYS` to fetch for other people, or none (default: display-name,avatar)", func(n *stored) *string { return &n.MetadataKeys }).normalised(withoutSpaces),
}

func withoutSpaces(list string) string { return strings.ReplaceAll(list, " ", "") }

func removeIdentify(n *stored) { n.Identify, n.IdentifyUser, n.IdentifyPassword = "", "", "" }

func removeSASL(n *stored) {
	n.SASLUser, n.SASLPassword, n.SASLMechanism, n.SASLOptional = "", "", "", false
}

// maskedOnConnect returns the on-connect lines with anything that may be a password masked.
func maskedOnConnect(n *stored) (lines []string) {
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
