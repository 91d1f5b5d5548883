package engine

import (
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

const (
	multilineCap = "draft/multiline"
	concatTag    = "draft/multiline-concat"

	// A multiline message that we send is at most this large, whatever the
	// server allows, because it must go in one piece and so bypasses the window.
	maxSentBytes = 4096
	maxSentLines = 24

	// A multiline message that we receive is reported in pieces of at most this size.
	maxReceivedBytes = 64 << 10
	maxReceivedLines = 1024
)

// A multiline is a message that is arriving as a batch.
type multiline struct {
	head  ircmsg.Message // the BATCH, which carries the tags
	first ircmsg.Message
	parts []Part
	bytes int
}

func (c *Core) addPart(b *batch, m *ircmsg.Message) {
	ml := b.multiline
	if len(ml.parts) == 0 {
		ml.first = *m
	}
	ml.parts = append(ml.parts, Part{Text: strings.Clone(m.Params[1]), Continues: len(ml.parts) > 0 && m.HasTag(concatTag)})
	ml.bytes += len(m.Params[1])
	if ml.bytes >= maxReceivedBytes || len(ml.parts) >= maxReceivedLines {
		c.presentParts(b)
	}
}

// presentParts reports the lines that b has gathered as one message.
func (c *Core) presentParts(b *batch) {
	ml := b.multiline
	if ml == nil || len(ml.parts) == 0 {
		return
	}
	m := ircmsg.MakeMessage(ml.head.AllTags(), ml.first.Source, ml.first.Command, ml.first.Params[0], joinParts(ml.parts))
	c.present(Message{Message: m, Parts: ml.parts, Historical: b.historical, Buffer: b.buffer}, b.flight)
	ml.parts, ml.bytes = nil, 0
	ml.head.DeleteTag("msgid") // it names what was just reported
}

func joinParts(parts []Part) string {
	var text strings.Builder
	for i, part := range parts {
		if i > 0 && !part.Continues {
			text.WriteByte('\n')
		}
		text.WriteString(part.Text)
	}
	return text.String()
}

// multilineLimits returns how large a message may be, or zeros if it must be one line.
func (c *Core) multilineLimits() (bytes, lines int) {
	if !c.HasCap(multilineCap) || !c.HasCap("batch") || c.converts() {
		return 0, 0
	}
	bytes, _ = strconv.Atoi(c.capOption(multilineCap, "max-bytes"))
	lines, _ = strconv.Atoi(c.capOption(multilineCap, "max-lines"))
	if lines <= 0 {
		lines = maxSentLines
	}
	return min(bytes, maxSentBytes), min(lines, maxSentLines)
}

// regroup joins lines into the texts of as few messages as the server takes. No
// message begins with a blank line, since none may consist of only those.
func (c *Core) regroup(parts []Part) []string {
	maxBytes, maxLines := c.multilineLimits()
	var texts []string
	for len(parts) > 0 {
		n, size := 1, len(parts[0].Text)
		for ; n < min(len(parts), maxLines) && size > 0 && parts[0].Text[0] != '\x01'; n++ {
			size += 1 + len(parts[n].Text)
			if size > maxBytes {
				break
			}
		}
		if parts[0].Text != "" {
			texts = append(texts, joinParts(parts[:n]))
		}
		parts = parts[n:]
	}
	return texts
}

// partsOf returns the lines in which m, which has been shortened, is to be sent.
func (c *Core) partsOf(m *ircmsg.Message) []Part {
	if limit, _ := c.multilineLimits(); limit <= 0 || !hasText(m) || c.room(m) < minRoom {
		return nil
	}
	return c.cut(m)
}

func (c *Core) multilineBatch(m *ircmsg.Message, parts []Part) []ircmsg.Message {
	id, target := "m"+c.newLabel(), m.Params[0]
	lines := []ircmsg.Message{ircmsg.MakeMessage(m.ClientOnlyTags(), "", "BATCH", "+"+id, multilineCap, target)}
	for _, part := range parts {
		line := wire.New(m.Command, target, part.Text)
		line.SetTag("batch", id)
		if part.Continues {
			line.SetTag(concatTag, "")
		}
		lines = append(lines, line)
	}
	return append(lines, wire.New("BATCH", "-"+id))
}
