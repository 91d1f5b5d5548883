package engine

import (
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/rivo/uniseg"

	"example.com/sluice/wire"
)

const (
	// minRoom is the least text worth putting in a line; with less, the target is at fault.
	minRoom = 32
)

// lineLimit returns the longest line that the server takes, without tags and with CRLF.
func (c *Core) lineLimit() int {
	return min(max(c.state.ISupport().Int("LINELEN", 0), wire.MaxBody), wire.MaxLine/2)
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
func (c *Core) fits(m *ircmsg.Message) bool {
	return hasText(m) || bodyLen(m) <= c.lineLimit()
}

// sourceLen returns the length of the source that others will see on our
// messages, or the longest it can be while the server has not shown it to us.
func (c *Core) sourceLen() int {
	self, support := c.state.Self(), c.state.ISupport()
	if user, _ := self.UserHost(); user != "" {
		return len(self.Mask())
	}
	return len(self.Name()) + len("!~@") + support.Int("USERLEN", 20) + support.Int("HOSTLEN", 64)
}

// shorten makes the first of lines fit the connection as it is now: one
// target or one group of channels, text within the relayed length, and no tags
// that the server cannot take.
func (c *Core) shorten(lines []ircmsg.Message) ([]ircmsg.Message, error) {
	m := &lines[0]
	if !c.HasCap("message-tags") {
		if m.Command == "TAGMSG" {
			return nil, ErrNoTags
		}
		*m = wire.New(m.Command, m.Params...)
	}
	if m.Command == "JOIN" && len(wire.ParseJoin(m.Params)) > c.joinGroupSize() {
		first, rest := c.firstGroup(wire.ParseJoin(m.Params))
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
		case c.room(&piece) < minRoom:
			return nil, ErrTooLong
		default:
			for _, text := range c.regroup(c.cut(&piece)) {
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
func (c *Core) room(m *ircmsg.Message) int {
	return c.lineLimit() - len(": ") - c.sourceLen() - (bodyLen(m) - len(m.Params[1]))
}

// cut returns the text of m as lines that each fit when relayed.
func (c *Core) cut(m *ircmsg.Message) []Part {
	var parts []Part
	for line := range strings.SplitSeq(m.Params[1], "\n") {
		for i, text := range c.splitEncoded(line, c.room(m)) {
			parts = append(parts, Part{Text: text, Continues: i > 0})
		}
	}
	return parts
}

// splitEncoded is splitMessage for text that the network's charset may lengthen.
func (c *Core) splitEncoded(text string, room int) []string {
	for try := room; ; try = try * 3 / 4 {
		pieces := splitMessage(text, try)
		if try < minRoom || !slices.ContainsFunc(pieces, func(piece string) bool { return c.encodedLen(piece) > room }) {
			return pieces
		}
	}
}

// firstSize estimates the bytes that sending the start of m will take.
func (c *Core) firstSize(m *ircmsg.Message) int {
	limit, _ := c.multilineLimits()
	return min(bodyLen(m), max(c.lineLimit(), limit))
}

// tagSize estimates the bytes that the tags of m will take, with a label.
func (c *Core) tagSize(m *ircmsg.Message) (size int) {
	if c.labelled() {
		size = len("@label=1000000 ")
	}
	for name, value := range m.ClientOnlyTags() {
		size += len(name) + len(ircmsg.EscapeTagValue(value)) + len("=;")
	}
	return size
}

// splitMessage cuts text into pieces of at most room bytes. Each piece of an
// action is an action.
func splitMessage(text string, room int) []string {
	body, isAction := wire.ParseAction(text)
	if len(text) <= room || !isAction {
		return splitText(text, room)
	}
	pieces := splitText(body, room-len(wire.Action("")))
	for i, piece := range pieces {
		pieces[i] = wire.Action(piece)
	}
	return pieces
}

// splitText cuts text into pieces of at most room bytes that join up to it.
func splitText(text string, room int) []string {
	var pieces []string
	for len(text) > room {
		n := cutPoint(text, room)
		pieces, text = append(pieces, text[:n]), text[n:]
	}
	return append(pieces, text)
}

// cutPoint returns where to cut text, which is longer than room: at a space if
// one is near, and otherwise between two characters as a reader sees them. The
// space starts the next piece, because some servers trim the end of a line.
func cutPoint(text string, room int) int {
	end, space, state := 0, 0, -1
	for {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(text[end:], state)
		if cluster == " " && end > 0 && text[end-1] != ' ' {
			space = end
		}
		if end+len(cluster) > room {
			break
		}
		end += len(cluster)
	}
	switch {
	case space > room*3/4:
		return space
	case end > 0:
		return end
	default: // one endless character
		return max(len(ircmsg.TruncateUTF8Safe(text, room)), 1)
	}
}
