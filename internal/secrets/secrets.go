// Package secrets masks passwords and keys in IRC messages, by what the parsed
// command means and not by what the text looks like.
package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// Mask stands in for a secret.
const Mask = "***"

const (
	// A Masker remembers this many of the words that were given to services,
	// if they are at least minRemembered bytes long.
	maxRemembered = 32
	minRemembered = 4
)

// maskedFrom gives, for commands that carry a secret, the first parameter that may be one.
var maskedFrom = map[string]int{
	"PASS": 0, "WEBIRC": 0, "CHALLENGE": 0, "DIE": 0, "RESTART": 0, "AUTH": 0, "IDENTIFY": 0, "LOGIN": 0, "ID": 0,
	"OPER": 1, "VERIFY": 1, "REGISTER": 1, "VHOST": 1, "MKPASSWD": 1, "WEBPUSH": 1,
}

// saslWords are the parameters of AUTHENTICATE that are not data.
var saslWords = []string{
	"+", "*", "PLAIN", "EXTERNAL", "ANONYMOUS", "OAUTHBEARER", "ECDSA-NIST256P-CHALLENGE",
	"SCRAM-SHA-1", "SCRAM-SHA-256", "SCRAM-SHA-512",
}

// A Masker masks the messages of one connection, in both directions. The zero value is ready to use.
// It also masks what only looks like a login, which suits a capture.
type Masker struct {
	// KeepTalk limits it to known services, so that it never alters what is said to a person.
	KeepTalk bool
	// Service is the nick of the service that the network logs in to, if any.
	Service string

	// given holds words that were sent to services, which may quote them back.
	given   []string
	private []privateCommand
}

// Params returns the parameters of m with any secret masked, or nil if it holds none.
func (k *Masker) Params(m *ircmsg.Message, sent bool, state *ircstate.State) []string {
	if k.isChannelTalk(m, state) {
		return nil // by far the commonest
	}
	params := slices.Clone(m.Params)
	switch from, ok := maskedFrom[m.Command]; {
	case ok && sent:
		k.maskAll(params[min(from, len(params)):])
	case m.Command == "AUTHENTICATE" && len(params) > 0 && !slices.Contains(saslWords, params[0]):
		params[0] = Mask
	case m.Command == "JOIN" && sent && len(params) > 1:
		keys := strings.Split(params[1], ",")
		k.maskAll(keys)
		params[1] = strings.Join(keys, ",")
	case m.Command == "MODE" || m.Command == "SAMODE":
		k.maskModes(params, state.ISupport())
	case m.Command == irc.RPL_CHANNELMODEIS && len(params) > 0:
		k.maskModes(params[1:], state.ISupport())
	case m.Command == irc.RPL_LIST && len(params) > 3:
		params[3] = maskListedModes(params[3])
	case m.Command == wire.ErrModeParam && len(params) > 3 && params[2] == "k":
		k.maskAll(params[3:])
	case m.Command == "BOUNCER" && sent && strings.Contains(wire.Last(m), "pass="):
		params[len(params)-1] = Mask
	case sent && slices.Contains(serviceCommands, m.Command):
		params = []string{k.maskServiceCommand(strings.Join(params, " "), state)}
	case len(params) > 1 && slices.Contains(messageCommands, m.Command) && k.commandsService(params, state):
		params = []string{params[0], k.maskServiceCommand(strings.Join(params[1:], " "), state)}
	case k.isOnConnect(m):
		params = OnConnect(m)
	case isGatewayControl(m, state):
		params = []string{params[0], k.maskGatewayControl(m.Nick(), strings.Join(params[1:], " "))}
	case !sent && len(params) > 0 && k.mayQuote(m, state):
		for i := min(1, len(params)-1); i < len(params); i++ {
			params[i] = k.scrub(params[i])
		}
	}
	if strings.Join(params, " ") == strings.Join(m.Params, " ") {
		return nil
	}
	return params
}

func (k *Masker) isChannelTalk(m *ircmsg.Message, state *ircstate.State) bool {
	return m.Command == "PRIVMSG" && len(m.Params) == 2 &&
		strings.HasPrefix(m.Params[0], "#") && !strings.Contains(m.Params[0], ",") && !k.isFromService(m, state)
}

func (k *Masker) isFromService(m *ircmsg.Message, state *ircstate.State) bool {
	return k.isKnownService(m.Nick(), state) || !k.KeepTalk && mayBeService(m.Nick())
}

func (k *Masker) commandsService(params []string, state *ircstate.State) bool {
	return k.addressesKnownService(params, state) || !k.KeepTalk && addressesService(params, state)
}

// mayQuote reports whether m is of a kind in which a service or a server repeats what it was told.
func (k *Masker) mayQuote(m *ircmsg.Message, state *ircstate.State) bool {
	return wire.IsError(m) || m.Command == wire.ErrModeLocked || wire.IsChat(m.Command) && (k.isFromService(m, state) || isServer(m.Source))
}

// keyChange finds a change of key that a service or a server tells in words, as Ergo's history does.
var keyChange = regexp.MustCompile(`(^|\s)([+-][a-zA-Z+-]*k[a-zA-Z+-]*\s+)\S.*`)

// scrub masks what a service or a server may be quoting.
func (k *Masker) scrub(text string) string {
	for _, word := range slices.SortedFunc(slices.Values(k.given), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, word, Mask)
	}
	return keyChange.ReplaceAllString(text, "$1$2"+Mask)
}

func isServer(source string) bool {
	return strings.Contains(source, ".") && !strings.Contains(source, "!")
}

func (k *Masker) maskAll(params []string) {
	for i, param := range params {
		k.remember(param)
		if param != "" {
			params[i] = Mask
		}
	}
}

// Remembered returns the words that are masked if a service quotes them.
func (k *Masker) Remembered() []string { return slices.Clone(k.given) }

// Remember adds those of another Masker on the same connection.
func (k *Masker) Remember(words ...string) {
	for _, word := range words {
		k.remember(word)
	}
}

func (k *Masker) remember(word string) {
	if len(word) >= minRemembered && len(word) <= wire.MaxBody && !slices.Contains(k.given, word) {
		k.given = append(k.given[max(len(k.given)-maxRemembered+1, 0):], strings.Clone(word))
	}
}

// maskModes masks the keys among a channel, its mode changes and their arguments.
func (k *Masker) maskModes(params []string, support *ircstate.ISupport) {
	if len(params) < 3 || !slices.ContainsFunc(params[1:], func(p string) bool { return strings.Contains(p, "k") }) {
		return
	}
	// Without CHANMODES we cannot tell which argument belongs to which mode.
	sure := support.Has("CHANMODES")
	for changes := params[1:]; len(changes) > 0; {
		args, keyed := changes[1:], strings.Contains(changes[0], "k")
		for _, change := range support.ParseModes(changes) {
			if change.Arg != "" {
				if change.Mode == 'k' && change.Arg != "*" {
					k.maskAll(args[:1])
				}
				args = args[1:]
			}
		}
		if keyed && !sure {
			for i := range changes[1:] {
				changes[1+i] = Mask
			}
		}
		changes = args // a client may give further modes, as in "+l 5 +k key"
	}
}

// maskListedModes masks the "[+kl key 5]" that some servers put before a topic in LIST.
func maskListedModes(topic string) string {
	inner, rest, closed := strings.Cut(topic, "]")
	modes, args, hasArgs := strings.Cut(inner, " ")
	if !closed || !hasArgs || args == "" || !strings.HasPrefix(modes, "[+") || !strings.Contains(modes, "k") {
		return topic
	}
	return modes + " " + Mask + "]" + rest
}
