package secrets

import (
	"regexp"
	"slices"
	"strings"

	"example.com/sluice/ircstate"
)

// serviceCommands are shorthands for a message to a service.
var serviceCommands = []string{"NICKSERV", "NS", "CHANSERV", "CS", "OPERSERV", "OS", "AUTHSERV", "AS", "ZNC"}

var messageCommands = []string{"PRIVMSG", "NOTICE", "SQUERY", "MSG", "CPRIVMSG"}

// loginVerbs begin a command to a service that may hold a password.
var loginVerbs = []string{
	"IDENTIFY", "ID", "LOGIN", "AUTH", "CHALLENGEAUTH", "REGISTER", "SAREGISTER", "VERIFY", "CONFIRM", "GHOST", "RECOVER",
	"REGAIN", "RELEASE", "GROUP", "DROP", "UNREGISTER", "SET", "SASET", "SETPASS", "PASSWD", "NEWPASS", "RESETPASS", "PASS",
}

// openVerbs begin a command to a service that holds none.
var openVerbs = []string{"HELP", "INFO", "STATUS", "ACC", "LIST", "OP", "DEOP", "VOICE", "DEVOICE", "FLAGS", "ACCESS", "TOPIC", "INVITE", "LOGOUT"}

func mayBeService(target string) bool {
	name := strings.ToLower(target)
	return strings.HasSuffix(name, "serv") || name == "q" || name == "x" || strings.Index(name, "@") > 0 || strings.HasPrefix(name, "*")
}

// shortSentence is two words that are too plain for an account and its password, as in "login is broken".
var shortSentence = regexp.MustCompile(`^[a-z']{1,7} [a-z]{1,7}[.?]?$`)

// addressesService reports whether a message's target and text suggest a command to a service.
func addressesService(params []string, state *ircstate.State) bool {
	words := strings.Fields(strings.Join(params[1:], " "))
	if len(words) == 0 {
		return false
	}
	// A login is a verb, perhaps an account, and a password. A sentence is longer.
	verb := strings.ToUpper(words[0])
	login := len(words) > 1 && len(words) <= 3 && (verb == "IDENTIFY" || len(words) == 3 && (verb == "LOGIN" || verb == "AUTH"))
	sentence := login && shortSentence.MatchString(strings.Join(words[1:], " "))
	for target := range strings.SplitSeq(params[0], ",") {
		if _, name := state.ISupport().SplitStatus(target); state.ISupport().IsChannel(name) {
			continue
		}
		// A service can have any name, and a login sent to a mistyped name still holds a password.
		// Someone in one of our channels is assumed not to be a service.
		person := state.Person(target)
		talk := sentence && person != nil && !state.IsNonMember(person) && !mayBeService(target)
		if !state.IsSelf(target) && (login && !talk || mayBeService(target) && (len(target) > 1 || slices.Contains(loginVerbs, verb))) {
			return true
		}
	}
	return false
}

// maskServiceCommand keeps only what is known to be safe, since every service has its own grammar.
func (k *Masker) maskServiceCommand(text string, state *ircstate.State) string {
	words := strings.Fields(text)
	if len(words) == 0 || slices.Contains(openVerbs, strings.ToUpper(words[0])) {
		return text
	}
	if !slices.Contains(loginVerbs, strings.ToUpper(words[0])) {
		k.remember(words[len(words)-1])
		return Mask
	}
	if len(words) == 1 {
		return text
	}
	sets := strings.HasSuffix(strings.ToUpper(words[0]), "SET") // as in SET PASSWORD, where that word is no secret
	for _, word := range words[1:] {
		if !state.IsSelf(word) && state.Channel(word) == nil && (!sets || !strings.EqualFold(word, "PASSWORD")) {
			k.remember(word)
		}
	}
	k.remember(words[len(words)-1])
	return words[0] + " " + Mask
}
