package rig

import (
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/irc.v4"
)

// Any stands for a parameter of any value in [Is]. No IRC line can contain it.
const Any = "\x00"

// A Match is a predicate on messages that can describe itself in a failure.
type Match struct {
	description string
	accepts     func(*irc.Message) bool
}

// Where matches the messages that accepts returns true for.
func Where(description string, accepts func(*irc.Message) bool) Match {
	return Match{description, accepts}
}

// Is matches a command whose parameters begin with params.
func Is(command string, params ...string) Match {
	description := strings.Join(append([]string{command}, params...), " ")
	return Where(strings.ReplaceAll(description, Any, "<any>"), func(msg *irc.Message) bool {
		if msg.Command != command || len(msg.Params) < len(params) {
			return false
		}
		for i, want := range params {
			if want != Any && want != msg.Params[i] {
				return false
			}
		}
		return true
	})
}

// timeLabel is what a bouncer puts before an old message's text for a client without server-time.
var timeLabel = regexp.MustCompile(`^\[(\d{4}-\d\d-\d\d )?\d\d:\d\d\] `)

// Played matches a PRIVMSG that is played back to a client without server-time.
func Played(target, text string) Match {
	return Where("PRIVMSG "+target+" [TIME] "+text, func(msg *irc.Message) bool {
		label := timeLabel.FindString(msg.Trailing())
		return label != "" && Is("PRIVMSG", target, label+text).accepts(msg)
	})
}

// From narrows m to the messages that nick sent.
func (m Match) From(nick string) Match {
	return Where(m.description+" from "+nick, func(msg *irc.Message) bool {
		return msg.Name == nick && m.accepts(msg)
	})
}

// Containing narrows m to the messages whose last parameter contains text.
func (m Match) Containing(text string) Match {
	return Where(m.description+" containing "+strconv.Quote(text), func(msg *irc.Message) bool {
		return strings.Contains(msg.Trailing(), text) && m.accepts(msg)
	})
}

// Or widens m to the messages that other matches.
func (m Match) Or(other Match) Match {
	return Where(m.description+" or "+other.description, func(msg *irc.Message) bool {
		return m.accepts(msg) || other.accepts(msg)
	})
}

func (m Match) String() string { return m.description }
