package chatlog

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// An event is one way in which a program words something other than talk. Its
// template is a command and its parameters, where $name stands for a group of
// the pattern and # for the buffer.
type event struct {
	pattern *regexp.Regexp
	// literal is in every match, and is far quicker to look for.
	literal  string
	template []string
}

var textField, wordField = regexp.MustCompile(`\{(\w+)\.\.\.\}`), regexp.MustCompile(`\{(\w+)\}`)

// worded makes an event. In the pattern, {name} is a word and {name...} any text.
func worded(pattern, template string) event {
	pattern = `^` + wordField.ReplaceAllString(textField.ReplaceAllString(pattern, `(?P<$1>.*)`), `(?P<$1>\S+?)`) + `$`
	e := event{pattern: regexp.MustCompile(pattern), template: strings.Fields(template)}
	parsed, _ := syntax.Parse(pattern, syntax.Perl) // it has compiled
	for _, part := range parsed.Sub {
		if part.Op == syntax.OpLiteral && len(part.Rune) > len(e.literal) {
			e.literal = string(part.Rune)
		}
	}
	return e
}

// A wording returns a program's events. They are compiled on first use, so that other commands do not wait for them.
type wording func() []event

// starredEvents follow "***": ZNC's, then The Lounge's.
var starredEvents wording = sync.OnceValue(func() []event {
	return []event{
		worded(`Joins: {nick} \({address}\)( \S+)?`, "JOIN #"),
		worded(`Parts: {nick} \({address}\) \({text...}\)`, "PART # $text"),
		worded(`Quits: {nick} \({address}\) \({text...}\)`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{other} was kicked by {nick} \({text...}\)`, "KICK # $other $text"),
		worded(`{nick} sets mode: {modes...}`, "MODE # $modes"),
		worded(`{nick} changes topic to '{text...}'`, "TOPIC # $text"),
		worded(`{nick} \({address}\) joined`, "JOIN #"),
		worded(`{nick} \({address}\) left \({text...}\)`, "PART # $text"),
		worded(`{nick} \({address}\) quit \({text...}\)`, "QUIT $text"),
		worded(`{nick} changed nick to {other}`, "NICK $other"),
		worded(`{nick} set mode {modes...}`, "MODE # $modes"),
		worded(`{nick} changed topic to '{text...}'`, "TOPIC # $text"),
	}
})

var weeChatEvents wording = sync.OnceValue(func() []event {
	return []event{
		worded(`{nick}( \[\S+\])?( \(.*\))?? \({address}\) has joined {channel}`, "JOIN #"),
		worded(`{nick}( \({address}\))? has left {channel}( \({text...}\))?`, "PART # $text"),
		worded(`{nick}( \({address}\))? has quit( \({text...}\))?`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{nick} has kicked {other}( \({text...}\))?`, "KICK # $other $text"),
		worded(`Mode {channel} \[{modes...}\] by {nick}`, "MODE # $modes"),
		worded(`{nick} has changed topic for {channel}( from ".*")? to "{text...}"`, "TOPIC # $text"),
		worded(`(?:Pv)?Notice\({nick}\)(?: -> \S+)?: {text...}`, "NOTICE # $text"),
	}
})

var irssiEvents wording = sync.OnceValue(func() []event {
	return []event{
		worded(`{nick} \[{address}\] has joined {channel}`, "JOIN #"),
		worded(`{nick} \[{address}\] has left {channel} \[{text...}\]`, "PART # $text"),
		worded(`{nick} \[{address}\] has quit \[{text...}\]`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{other} was kicked from {channel} by {nick} \[{text...}\]`, "KICK # $other $text"),
		worded(`(?:mode|ServerMode)/{channel} \[{modes...}\] by {nick}`, "MODE # $modes"),
		worded(`{nick} changed the topic of {channel} to: {text...}`, "TOPIC # $text"),
	}
})

// hexChatEvents include XChat's, which name the channel.
var hexChatEvents wording = sync.OnceValue(func() []event {
	return []event{
		worded(`{nick} \({address}\) has joined( {channel})?`, "JOIN #"),
		worded(`{nick} \({address}\) has left( (?P<channel>[#&]\S*))?( \({text...}\))?`, "PART # $text"),
		worded(`{nick} has quit \({text...}\)`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{nick} has kicked {other} from {channel} \({text...}\)`, "KICK # $other $text"),
		worded(`{nick} has changed the topic to: {text...}`, "TOPIC # $text"),
		worded(`{nick} sets mode {modes} on {channel}( {other})?`, "MODE # $modes $other"),
		worded(`{nick} sets modes \[{channel} {modes...}\]`, "MODE # $modes"),
		worded(`{nick} gives channel operator status to {other}`, "MODE # +o $other"),
		worded(`{nick} removes channel operator status from {other}`, "MODE # -o $other"),
		worded(`{nick} gives channel half-operator status to {other}`, "MODE # +h $other"),
		worded(`{nick} removes channel half-operator status from {other}`, "MODE # -h $other"),
		worded(`{nick} gives voice to {other}`, "MODE # +v $other"),
		worded(`{nick} removes voice from {other}`, "MODE # -v $other"),
		worded(`{nick} sets ban on {other}`, "MODE # +b $other"),
		worded(`{nick} removes ban on {other}`, "MODE # -b $other"),
		worded(`{nick} sets channel keyword to {other}`, "MODE # +k $other"),
		worded(`{nick} sets channel limit to {other}`, "MODE # +l $other"),
		worded(`{nick} removes channel keyword`, "MODE # -k"),
		worded(`{nick} removes user limit`, "MODE # -l"),
	}
})

// hexChatRemark matches HexChat's other lines that begin with a nick, and so look like actions.
var hexChatRemark = regexp.MustCompile(`^\S+ (:|(sets|removes) (exempt|invite|quiet|ban)|(gives|removes) (channel|voice)|is (already in use|away \(|online \(|offline \())`)

var textualEvents wording = sync.OnceValue(func() []event {
	return []event{
		worded(`{nick} \({address}\) joined the channel`, "JOIN #"),
		worded(`{nick} \({address}\) left the channel( \({text...}\))?`, "PART # $text"),
		worded(`{nick} \({address}\) left IRC( \({text...}\))?`, "QUIT $text"),
		worded(`{nick} is now known as {other}`, "NICK $other"),
		worded(`{nick} kicked {other} from the channel \({text...}\)`, "KICK # $other $text"),
		worded(`{nick} sets mode {modes...}`, "MODE # $modes"),
		worded(`{nick} changed the topic to {text...}`, "TOPIC # $text"),
	}
})

// parse also returns the channel, if the wording names it.
func (w wording) parse(text, buffer string) (m ircmsg.Message, channel string, ok bool) {
	// Trailing spaces come off second, since they may belong to a topic or stand before an empty one.
	for _, text := range slices.Compact([]string{text, strings.TrimRight(text, " \t")}) {
		for _, e := range w() {
			if !strings.Contains(text, e.literal) {
				continue
			}
			if match := e.pattern.FindStringSubmatchIndex(text); match != nil {
				expand := func(template string) string { return string(e.pattern.ExpandString(nil, template, text, match)) }
				return e.message(expand, buffer), expand("$channel"), true
			}
		}
	}
	return m, "", false
}

func (e event) message(expand func(template string) string, buffer string) ircmsg.Message {
	m := wire.From(strings.TrimSuffix(strings.TrimLeft(expand("$nick"), ranks)+"!"+expand("$address"), "!"), e.template[0])
	for _, param := range e.template[1:] {
		switch param {
		case "#":
			m.Params = append(m.Params, buffer)
		case "$text":
			m.Params = append(m.Params, expand(param))
		default:
			m.Params = append(m.Params, strings.Fields(expand(param))...)
		}
	}
	return m
}
