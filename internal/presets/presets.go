// Package presets lists well-known IRC networks, for the forms that add one.
package presets

import (
	"net/url"
	"slices"
	"strings"
)

// A Login is how a network takes the password of an account.
type Login string

// The kinds of login. NickServ, Q and X have the values that the setting "identify" takes.
const (
	NoLogin  Login = "none"
	SASL     Login = "sasl"
	NickServ Login = "nickserv"
	Q        Login = "q"
	X        Login = "x"
	// Token is an OAuth token that is sent as the server password.
	Token Login = "token"
)

// Describe returns the login as a form names it.
func (l Login) Describe() string {
	return map[Login]string{
		NoLogin: "no accounts", SASL: "SASL", NickServ: "NickServ", Q: "Q", X: "X", Token: "an OAuth token",
	}[l]
}

// A Network is a public network, and how to connect to it.
type Network struct {
	// Name is fit to name the network in a bouncer, and Title is what the network calls itself.
	Name, Title string
	// URL reaches any of the network's servers.
	URL   string
	Login Login
	// HideHost is set if user mode +x hides the address of someone who has logged in.
	HideHost bool
}

// TLS reports whether the connection is encrypted. If it is not, a form must ask before it sends a password.
func (n Network) TLS() bool { return strings.HasPrefix(n.URL, "ircs://") }

// Host returns the host of the URL.
func (n Network) Host() string {
	u, _ := url.Parse(n.URL) // a test parses them all
	return u.Hostname()
}

// All returns the networks in the order in which to offer them.
func All() []Network {
	return []Network{
		{Name: "libera", Title: "Libera.Chat", URL: "ircs://irc.libera.chat", Login: SASL},
		{Name: "oftc", Title: "OFTC", URL: "ircs://irc.oftc.net", Login: NickServ},
		{Name: "dalnet", Title: "DALnet", URL: "ircs://irc.dal.net", Login: NickServ},
		// EFnet's servers have no certificate that can be verified for a name that they share.
		{Name: "efnet", Title: "EFnet", URL: "irc://irc.efnet.org", Login: NoLogin},
		{Name: "ergo", Title: "Ergo", URL: "ircs://irc.ergo.chat", Login: SASL},
		{Name: "espernet", Title: "EsperNet", URL: "ircs://irc.esper.net", Login: SASL},
		{Name: "hackint", Title: "hackint", URL: "ircs://irc.hackint.org", Login: SASL},
		{Name: "ircnet", Title: "IRCnet", URL: "ircs://ssl.ircnet.ovh", Login: NoLogin},
		{Name: "quakenet", Title: "QuakeNet", URL: "irc://irc.quakenet.org", Login: Q, HideHost: true},
		{Name: "rizon", Title: "Rizon", URL: "ircs://irc.rizon.net", Login: SASL},
		{Name: "snoonet", Title: "Snoonet", URL: "ircs://irc.snoonet.org", Login: SASL},
		{Name: "twitch", Title: "Twitch", URL: "ircs://irc.chat.twitch.tv", Login: Token},
		{Name: "undernet", Title: "Undernet", URL: "irc://irc.undernet.org", Login: X, HideHost: true},
	}
}

// Find returns the network that has this name, title or host, in any case.
func Find(text string) (Network, bool) {
	for _, n := range All() {
		if slices.ContainsFunc([]string{n.Name, n.Title, n.Host()}, func(s string) bool { return strings.EqualFold(s, text) }) {
			return n, true
		}
	}
	return Network{}, false
}
