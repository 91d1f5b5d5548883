package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// A Level says which of a buffer's messages notify.
type Level string

// The levels. By default a channel notifies for mentions, and a private conversation for all.
const (
	Default  Level = "default"
	All      Level = "all"
	Mentions Level = "mentions"
	Nothing  Level = "nothing"
)

// ParseLevel reads the name of a level.
func ParseLevel(name string) (Level, error) {
	if level := Level(strings.ToLower(name)); slices.Contains([]Level{Default, All, Mentions, Nothing}, level) {
		return level, nil
	}
	return "", fmt.Errorf("%q is not a level; choose all, mentions, nothing or default", name)
}

// Effect says in words what a buffer of that level does, such as "notifies for mentions".
func (l Level) Effect() string {
	switch l {
	case Default:
		return "notifies as usual: for mentions in a channel, and for all in private"
	case All:
		return "notifies for all messages"
	default:
		return "notifies for " + string(l)
	}
}

// A Message is a PRIVMSG, NOTICE, TAGMSG, WALLOPS or INVITE that someone else has sent.
type Message struct {
	Command string
	Sender  hostmask.Person
	// Channel is where it was said, or what an INVITE is to. It is empty for a private message.
	Channel string
	Text    string
	// ToUs is set for a private message, and for an INVITE of us.
	ToUs bool
}

// A Decision is what a message means to the user. If it is Ignored, it is nothing else.
type Decision struct {
	// Ignored messages are stored and not shown.
	Ignored bool
	// Highlight is set if the text has the user's nick or matches a highlight, whatever the buffer's level.
	Highlight bool
	// Notify is set if the user should be alerted.
	Notify bool
}

// A Set is the rules that hold on one network, ready for matching. The zero Set has none.
type Set struct {
	mapping    ircstate.CaseMapping
	everywhere scope
	byChannel  map[string]*scope
	hasIgnores bool
}

// A scope is the rules of one channel, or of all.
type scope struct {
	highlights highlights
	ignores    ignores
}

// NewSet prepares rules for a server with that case mapping. It disregards each rule's Network, and leaves out a pattern that is invalid.
// blocked lists more names to ignore, each taken as a nick even if it looks like a host, as the bo/discord of a bridge does.
func NewSet(list []Rule, mapping ircstate.CaseMapping, blocked ...string) *Set {
	s := &Set{mapping: mapping, byChannel: map[string]*scope{}, hasIgnores: len(blocked) > 0}
	for _, nick := range blocked {
		s.everywhere.ignores.addNick(nick, mapping)
	}
	for _, r := range list {
		in := &s.everywhere
		if key := mapping.Fold(r.Channel); key != "" {
			if s.byChannel[key] == nil {
				s.byChannel[key] = new(scope)
			}
			in = s.byChannel[key]
		}
		if source, ok := r.pattern(); ok {
			in.highlights.addPattern(source)
		} else if r.Kind == Highlight {
			in.highlights.addWord(r.Match)
		} else {
			in.ignores.add(r.Match, mapping)
			s.hasIgnores = true
		}
	}
	return s
}

// HasIgnores reports whether [Set.Ignores] can be true.
func (s *Set) HasIgnores() bool { return s.hasIgnores }

// scopeOf returns nil if a channel has no rules of its own.
func (s *Set) scopeOf(channel string) *scope {
	if len(s.byChannel) == 0 {
		return nil
	}
	return s.byChannel[s.mapping.Fold(channel)]
}

// Ignores reports whether a rule hides m. No mask hides a server.
func (s *Set) Ignores(m *Message) bool {
	if !s.hasIgnores {
		return false
	}
	own := s.scopeOf(m.Channel)
	return s.everywhere.ignores.match(&m.Sender, s.mapping) || own != nil && own.ignores.match(&m.Sender, s.mapping)
}

// Decide says what m means to a user of that nick, in a buffer of that level.
func (s *Set) Decide(m *Message, nick string, level Level) (d Decision) {
	switch {
	case s.Ignores(m):
		return Decision{Ignored: true}
	case m.Command == "INVITE":
		d.Notify = m.ToUs && level != Nothing
		return d
	case m.Command == "PRIVMSG":
		text, _ := wire.ParseAction(m.Text)
		own := s.scopeOf(m.Channel)
		d.Highlight = s.mapping.Mentions(text, nick) || s.everywhere.highlights.match(text) || own != nil && own.highlights.match(text)
		d.Notify = level == All || level == Default && m.ToUs || level != Nothing && d.Highlight
	case m.Command == "NOTICE": // a private one is nearly always automatic
		d.Notify = level == All && m.Channel != ""
	}
	if d != (Decision{}) && (isServer(m.Sender) || isService(m.Sender.Nick)) {
		return Decision{}
	}
	return d
}

func isServer(p hostmask.Person) bool {
	return p.Host == "" && (p.Nick == "" || strings.Contains(p.Nick, "."))
}

var services = []string{"BotServ", "BouncerServ", "ChanServ", "HistServ", "HostServ", "MemoServ", "NickServ", "OperServ", "SaslServ"}

func isService(nick string) bool {
	return slices.ContainsFunc(services, func(name string) bool { return strings.EqualFold(name, nick) })
}
