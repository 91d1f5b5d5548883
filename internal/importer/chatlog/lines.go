package chatlog

import (
	"regexp"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// ranks are the symbols that a client writes before a nick.
const ranks = "~&@%+! "

// An event is one way in which a program words something other than talk. Its
// template is a command and its parameters, where $name stands for a group of
// the pattern and # for the buffer.
type event struct {
	pattern  *regexp.Regexp
	template []string
}

// worded makes an event. In the pattern, {name} is a word and {name...} any text.
func worded(pattern, template string) event {
	pattern = regexp.MustCompile(`\{(\w+)\.\.\.\}`).ReplaceAllString(pattern, `(?P<$1>.*)`)
	pattern = regexp.MustCompile(`\{(\w+)\}`).ReplaceAllString(pattern, `(?P<$1>\S+?)`)
	return event{regexp.MustCompile(`^` + pattern + `$`), strings.Fields(template)}
}

var events = map[Format][]event{
	ZNC: {
		worded(`Joins: {nick} \({address}\)( \S+)?`, "JOIN #"),
		worded(`Parts: {nick} \({address}\) \({text...}\)`, "PART # $text"),
		worded(`Quits: {nick} \({address}\) \({text...}\)`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{other} was kicked by {nick} \({text...}\)`, "KICK # $other $text"),
		worded(`{nick} sets mode: {modes...}`, "MODE # $modes"),
		worded(`{nick} changes topic to '{text...}'`, "TOPIC # $text"),
	},
	WeeChat: {
		worded(`{nick}( \[\S+\])?( \(.*\))?? \({address}\) has joined {channel}`, "JOIN #"),
		worded(`{nick}( \({address}\))? has left {channel}( \({text...}\))?`, "PART # $text"),
		worded(`{nick}( \({address}\))? has quit( \({text...}\))?`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{nick} has kicked {other}( \({text...}\))?`, "KICK # $other $text"),
		worded(`Mode {channel} \[{modes...}\] by {nick}`, "MODE # $modes"),
		worded(`{nick} has changed topic for {channel}( from ".*")? to "{text...}"`, "TOPIC # $text"),
		worded(`(?:Pv)?Notice\({nick}\)(?: -> \S+)?: {text...}`, "NOTICE # $text"),
	},
	Irssi: {
		worded(`{nick} \[{address}\] has joined {channel}`, "JOIN #"),
		worded(`{nick} \[{address}\] has left {channel} \[{text...}\]`, "PART # $text"),
		worded(`{nick} \[{address}\] has quit \[{text...}\]`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{other} was kicked from {channel} by {nick} \[{text...}\]`, "KICK # $other $text"),
		worded(`(?:mode|ServerMode)/{channel} \[{modes...}\] by {nick}`, "MODE # $modes"),
		worded(`{nick} changed the topic of {channel} to: {text...}`, "TOPIC # $text"),
	},
}

// parseEvent also returns the channel, if the wording names it.
func parseEvent(format Format, text, buffer string) (m ircmsg.Message, channel string, ok bool) {
	for _, e := range events[format] {
		match := e.pattern.FindStringSubmatchIndex(text)
		if match == nil {
			continue
		}
		expand := func(template string) string { return string(e.pattern.ExpandString(nil, template, text, match)) }
		m = wire.From(strings.TrimSuffix(strings.TrimLeft(expand("$nick"), ranks)+"!"+expand("$address"), "!"), e.template[0])
		for _, param := range e.template[1:] {
			switch param {
			case "#":
				m.Params = append(m.Params, buffer)
			case "$modes":
				m.Params = append(m.Params, strings.Fields(expand(param))...)
			default:
				m.Params = append(m.Params, expand(param))
			}
		}
		return m, expand("$channel"), true
	}
	return m, "", false
}

// parseTalk reads "<nick> text", "* nick action" and "-nick- notice", which ZNC and irssi share.
func parseTalk(text, buffer string) (ircmsg.Message, bool) {
	switch {
	case strings.HasPrefix(text, "<"):
		nick, said, ok := strings.Cut(text[1:]+" ", "> ")
		return talk("PRIVMSG", nick, buffer, strings.TrimSuffix(said, " ")), ok
	case strings.HasPrefix(strings.TrimPrefix(text, " "), "* "):
		return action(strings.TrimPrefix(text, " ")[2:], buffer), true
	case strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "-!- "):
		sender, said, _ := strings.Cut(text[1:], " ")
		sender, ok := strings.CutSuffix(sender, "-")
		// irssi adds ":#channel" or "(user@host)".
		return talk("NOTICE", sender[:strings.IndexAny(sender+":", ":(")], buffer, said), ok
	default:
		return ircmsg.Message{}, false
	}
}

func action(text, buffer string) ircmsg.Message {
	nick, done, _ := strings.Cut(text, " ")
	return talk("PRIVMSG", nick, buffer, wire.Action(done))
}

func talk(command, nick, buffer, text string) ircmsg.Message {
	return wire.From(strings.TrimLeft(nick, ranks), command, buffer, text)
}
