package chatlog

import (
	"strings"
	"unicode"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// ranks are the symbols that a client writes before a nick.
const ranks = "~&@%+! "

// parseTalk reads "<nick> text", "* nick action", Textual's "• nick: action" and "-nick- notice".
func parseTalk(text, buffer string) (ircmsg.Message, bool) {
	switch {
	case strings.HasPrefix(text, "<"):
		nick, said, ok := strings.Cut(text[1:], "> ")
		if !ok {
			nick, ok = strings.CutSuffix(nick, ">")
		}
		m := talk("PRIVMSG", sender(nick), buffer, said)
		return m, ok && wire.IsWord(m.Source)
	case strings.HasPrefix(strings.TrimPrefix(text, " "), "* "):
		m := action(strings.TrimPrefix(text, " ")[len("* "):], buffer)
		return m, isNick(m.Source)
	case strings.HasPrefix(text, "• "):
		m := action(strings.Replace(text[len("• "):], ": ", " ", 1), buffer)
		return m, isNick(m.Source)
	case strings.HasPrefix(text, "-"):
		nick, said, _ := strings.Cut(text[1:], " ")
		nick, ok := strings.CutSuffix(nick, "-")
		m := talk("NOTICE", sender(nick), buffer, said)
		return m, ok && isNick(m.Source)
	default:
		return ircmsg.Message{}, false
	}
}

// sender drops what follows a nick: irssi adds ":#channel" or "(user@host)", and HexChat "/#channel".
func sender(text string) string {
	if !strings.ContainsAny(text, ":(/") {
		return text
	}
	for _, addition := range []string{":#", ":@#", ":+#", "(", "/#", "/@#"} {
		text, _, _ = strings.Cut(text, addition)
	}
	return text
}

func action(text, buffer string) ircmsg.Message {
	nick, done, _ := strings.Cut(text, " ")
	return talk("PRIVMSG", sender(nick), buffer, wire.Action(done))
}

func talk(command, nick, buffer, text string) ircmsg.Message {
	return wire.From(strings.TrimLeft(nick, ranks), command, buffer, text)
}

// isNick tells a name from the symbols with which a client marks its own lines.
func isNick(word string) bool {
	const letterlikeFirst, letterlikeLast = '\u2100', '\u214f' // such as ℹ, which Unicode counts as a letter
	isLetter := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r)) && (r < letterlikeFirst || r > letterlikeLast)
	}
	if word == "" || strings.ContainsAny(word, "<> ") || strings.HasSuffix(word, ":") {
		return false
	}
	return strings.ContainsFunc(word, isLetter) || word != "|" && strings.Trim(word, "[]\\`_^{|}") == ""
}

func isChannel(name string) bool { return name != "" && strings.IndexByte("#&+!", name[0]) >= 0 }

// maxSpeakers bounds the memory that one log takes.
const maxSpeakers = 50_000

// speakers is the set of nicks that a log has shown, in lower case.
type speakers map[string]struct{}

func (s speakers) has(nick string) bool {
	_, ok := s[strings.ToLower(nick)]
	return ok
}

func (s speakers) add(nick string) {
	if len(s) < maxSpeakers && !s.has(nick) {
		s[strings.Clone(strings.ToLower(nick))] = struct{}{}
	}
}
