package secrets

import (
	"slices"
	"strings"

	"example.com/sluice/ircstate"
)

// serviceNicks are the services of Atheme, Anope, Ergo, srvx, DALnet, soju and matterircd.
var serviceNicks = []string{
	"nickserv", "chanserv", "operserv", "memoserv", "hostserv", "botserv", "authserv", "saslserv", "histserv", "helpserv",
	"statserv", "gameserv", "groupserv", "infoserv", "spamserv", "opserv", "userserv", "rootserv", "bouncerserv", "mattermost",
}

// letterServices have nicks that a person may have on another network.
var letterServices = map[string]struct{ network, server, loginVerb string }{
	"q": {"QuakeNet", "cserve.quakenet.org", "AUTH"},
	"x": {"Undernet", "channels.undernet.org", "LOGIN"},
}

// isKnownService reports whether target is certainly a service.
func (k *Masker) isKnownService(target string, state *ircstate.State) bool {
	nick, server, _ := strings.Cut(strings.ToLower(target), "@")
	if service, ok := letterServices[nick]; ok {
		return strings.EqualFold(nick, k.Service) || isNetwork(state, service.network) || server == service.server
	}
	// No nick begins with *, which is why ZNC's modules do.
	return slices.Contains(serviceNicks, nick) || strings.HasPrefix(nick, "*") ||
		strings.HasPrefix(server, "services.") || strings.HasPrefix(server, "cservice.")
}

// addressesKnownService is [addressesService] without the guesses.
func (k *Masker) addressesKnownService(params []string, state *ircstate.State) bool {
	for target := range strings.SplitSeq(params[0], ",") {
		if !state.IsSelf(target) && (k.isKnownService(target, state) || isLoginTo(target, params[1:])) {
			return true
		}
	}
	return false
}

// sentenceWords follow "login" or "auth" in talk, and are unlikely names for an account.
var sentenceWords = []string{"is", "isn't", "was", "has", "seems", "still", "not", "to", "with", "as", "and", "works", "fails", "failed", "page"}

// isLoginTo reports whether text has the form of a login to Q or X, since smaller networks run them too.
func isLoginTo(target string, text []string) bool {
	nick, _, _ := strings.Cut(strings.ToLower(target), "@")
	service, ok := letterServices[nick]
	if !ok {
		return false
	}
	words := strings.Fields(strings.Join(text, " "))
	const mostWords = 4 // as in LOGIN account password code
	return len(words) >= 3 && len(words) <= mostWords && !slices.Contains(sentenceWords, strings.ToLower(words[1])) &&
		slices.Contains([]string{service.loginVerb, "NEWPASS", "CHALLENGEAUTH"}, strings.ToUpper(words[0]))
}

func isNetwork(state *ircstate.State, name string) bool {
	network, _ := state.ISupport().Get("NETWORK")
	return strings.EqualFold(network, name)
}
