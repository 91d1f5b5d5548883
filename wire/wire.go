// Package wire reads and builds IRC lines: their parameters and tags, numerics,
// CTCP, references to history, and the limits on them all.
//
// # Concurrency
//
// Its functions keep no state. A [Reader] belongs to one goroutine.
package wire

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
)

const (
	// MaxBody is the length of a line without its tags, CRLF included, on a
	// server that does not say otherwise.
	MaxBody = 512
	// ListWidth is how much of a line a list may take, beside the source, nick and text of a reply.
	ListWidth = MaxBody - 150

	// TimeFormat is the layout of the server-time tag. It assumes UTC.
	TimeFormat = "2006-01-02T15:04:05.000Z"
)

// New returns a message with no source or tags.
func New(command string, params ...string) ircmsg.Message {
	return ircmsg.Message{Command: command, Params: params}
}

// From returns a message from source.
func From(source, command string, params ...string) ircmsg.Message {
	return ircmsg.Message{Source: source, Command: command, Params: params}
}

// Param returns parameter i of m, or "" if there are too few.
func Param(m *ircmsg.Message, i int) string {
	if i < len(m.Params) {
		return m.Params[i]
	}
	return ""
}

// Last returns the final parameter of m, or "" if there are none.
func Last(m *ircmsg.Message) string {
	return Param(m, max(len(m.Params)-1, 0))
}

// Tag returns the value of a tag of m, or "" if it is absent.
func Tag(m *ircmsg.Message, name string) string {
	_, value := m.GetTag(name)
	return value
}

// IsWord reports whether s may stand as a parameter other than the last.
func IsWord(s string) bool {
	return s != "" && s[0] != ':' && !strings.ContainsAny(s, " \r\n\x00")
}

// IsZNCModule reports whether a target is one of ZNC's modules, such as *sasl. No nick begins with *,
// but a server may have it as the status prefix of a channel.
func IsZNCModule(target string) bool {
	return len(target) > 1 && target[0] == '*' && !strings.ContainsAny(target[1:2], "#&")
}

// Word returns s if it may stand as a parameter other than the last, and "*"
// if not. It makes a peer's input safe to quote back in an error.
func Word(s string) string {
	if IsWord(s) && len(s) <= MaxBody/4 {
		return s
	}
	return "*"
}

// IsChat reports whether command carries a message from one person to others.
func IsChat(command string) bool {
	return command == "PRIVMSG" || command == "NOTICE" || command == "TAGMSG"
}

// SplitCommand cuts a line around its command, without parsing the rest. head
// holds any tags and source, and tail the parameters with their leading space.
func SplitCommand(line string) (head, command, tail string) {
	rest := strings.TrimLeft(line, " ")
	for _, mark := range [...]string{"@", ":"} {
		if strings.HasPrefix(rest, mark) {
			_, rest, _ = strings.Cut(rest, " ")
			rest = strings.TrimLeft(rest, " ")
		}
	}
	command, _, _ = strings.Cut(rest, " ")
	return line[:len(line)-len(rest)], command, rest[len(command):]
}

// Encode returns m as a line with its CRLF. It refuses CR, LF and NUL anywhere
// in m. Text always gets its colon, because some clients look for one.
func Encode(m ircmsg.Message) ([]byte, error) {
	if len(m.Params) > 1 && IsChat(m.Command) {
		m.ForceTrailing()
	}
	return m.LineBytes()
}

// NamesEntry returns a member as NAMES shows them to a client with or without
// multi-prefix and userhost-in-names.
func NamesEntry(prefixes, mask string, multiPrefix, userhost bool) string {
	if !multiPrefix {
		prefixes = prefixes[:min(len(prefixes), 1)]
	}
	if !userhost {
		mask, _, _ = strings.Cut(mask, "!")
	}
	return prefixes + mask
}
