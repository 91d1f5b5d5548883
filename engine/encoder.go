package engine

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"golang.org/x/text/encoding"

	"example.com/sluice/wire"
)

const (
	// minRoom is the least text worth putting in a line; with less, the target is at fault.
	minRoom = 32
)

// An encoder fits messages to the server: its charset, the length of its
// lines, and draft/multiline. It also decodes the text of what arrives.
type encoder struct {
	*upstream
	charset encoding.Encoding // nil for none
}

// lineLimit returns the longest line that the server takes, without tags and with CRLF.
func (e *encoder) lineLimit() int {
	return min(max(e.state.ISupport().Int("LINELEN", 0), wire.MaxBody), wire.MaxLine/2)
}

// bodyLen returns the length of m as we would send it, without tags and with
// CRLF. It may be one too many, for a colon that is not needed.
func bodyLen(m *ircmsg.Message) int {
	n := len(m.Command) + len(":\r\n")
	for _, param := range m.Params {
		n += 1 + len(param)
	}
	return n
}

// hasText reports whether m is a message whose text can be split.
func hasText(m *ircmsg.Message) bool {
	return len(m.Params) == 2 && (m.Command == "PRIVMSG" || m.Command == "NOTICE")
}

// fits reports whether m is short enough to send, or can be split so that it is.
func (e *encoder) fits(m *ircmsg.Message) bool {
	return hasText(m) || bodyLen(m) <= e.lineLimit()
}

// sourceLen returns the length of the source that others will see on our
// messages, or the longest it can be while the server has not shown it to us.
func (e *encoder) sourceLen() int {
	self, support := e.state.Self(), e.state.ISupport()
	if user, _ := self.UserHost(); user != "" {
		return len(self.Mask())
	}
	return len(self.Name()) + len("!~@") + support.Int("USERLEN", 20) + support.Int("HOSTLEN", 64)
}

// shorten makes the first of lines fit the connection as it is now: one
// target or one group of channels, text within the relayed length, and no tags
// that the server cannot take.
func (e *encoder) shorten(lines []ircmsg.Message, joinGroupSize int) ([]ircmsg.Message, error) {
	m := &lines[0]
	if !e.HasCap("message-tags") {
		if m.Command == "TAGMSG" {
			return nil, ErrNoTags
		}
		*m = wire.New(m.Command, m.Params...)
	}
	if m.Command == "JOIN" && len(wire.ParseJoin(m.Params)) > joinGroupSize {
		first, rest := e.firstGroup(wire.ParseJoin(m.Params), joinGroupSize)
		return slices.Replace(lines, 0, 1, first, wire.JoinCommand(rest)), nil
	}
	if !wire.IsChat(m.Command) || len(m.Params) == 0 {
		return lines, nil
	}
	var pieces []ircmsg.Message
	for target := range strings.SplitSeq(m.Params[0], ",") {
		piece := *m
		piece.Params = slices.Concat([]string{target}, m.Params[1:])
		switch {
		case !wire.IsWord(target):
		case !hasText(m):
			pieces = append(pieces, piece)
		case e.room(&piece) < minRoom:
			return nil, ErrTooLong
		default:
			for _, text := range e.regroup(e.cut(&piece)) {
				piece.Params = []string{target, text}
				pieces = append(pieces, piece)
			}
		}
	}
	if len(pieces) == 0 {
		return lines, nil // the server will say what is wrong with it
	}
	return slices.Replace(lines, 0, 1, pieces...), nil
}

// room returns how much of the text of m fits in a line as it is relayed.
func (e *encoder) room(m *ircmsg.Message) int {
	return e.lineLimit() - len(": ") - e.sourceLen() - (bodyLen(m) - len(m.Params[1]))
}

// cut returns the text of m as lines that each fit when relayed.
func (e *encoder) cut(m *ircmsg.Message) []Part {
	var parts []Part
	for line := range strings.SplitSeq(m.Params[1], "\n") {
		for i, text := range e.splitEncoded(line, e.room(m)) {
			parts = append(parts, Part{Text: text, Continues: i > 0})
		}
	}
	return parts
}

// splitEncoded is splitMessage for text that the network's charset may lengthen.
func (e *encoder) splitEncoded(text string, room int) []string {
	for try := room; ; try = try * 3 / 4 {
		pieces := splitMessage(text, try)
		if try < minRoom || !slices.ContainsFunc(pieces, func(piece string) bool { return e.encodedLen(piece) > room }) {
			return pieces
		}
	}
}

// firstSize estimates the bytes that sending the start of m will take.
func (e *encoder) firstSize(m *ircmsg.Message) int {
	limit, _ := e.multilineLimits()
	return min(bodyLen(m), max(e.lineLimit(), limit))
}

// tagSize estimates the bytes that the tags of m will take, with a label.
func (e *encoder) tagSize(m *ircmsg.Message) (size int) {
	if e.labelled() {
		size = len("@label=1000000 ")
	}
	for name, value := range m.ClientOnlyTags() {
		size += len(name) + len(ircmsg.EscapeTagValue(value)) + len("=;")
	}
	return size
}

// firstGroup returns the JOIN of as many of channels as may go in one line, and the rest.
func (e *encoder) firstGroup(channels []Channel, joinGroupSize int) (_ ircmsg.Message, rest []Channel) {
	n, size := 0, len("JOIN \r\n")
	for ; n < min(len(channels), joinGroupSize); n++ {
		size += len(channels[n].Name) + len(channels[n].Key) + 2
		if n > 0 && size > e.lineLimit() {
			break
		}
	}
	return wire.JoinCommand(channels[:n]), channels[n:]
}
