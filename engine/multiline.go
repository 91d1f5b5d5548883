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
func (e *encoder) multilineLimits() (bytes, lines int) {
	if !e.HasCap(multilineCap) || !e.HasCap("batch") || e.converts() {
		return 0, 0
	}
	bytes, _ = strconv.Atoi(e.capOption(multilineCap, "max-bytes"))
	lines, _ = strconv.Atoi(e.capOption(multilineCap, "max-lines"))
	if lines <= 0 {
		lines = maxSentLines
	}
	return min(bytes, maxSentBytes), min(lines, maxSentLines)
}

// regroup joins lines into the texts of as few messages as the server takes. No
// message begins with a blank line, since none may consist of only those.
func (e *encoder) regroup(parts []Part) []string {
	maxBytes, maxLines := e.multilineLimits()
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
func (e *encoder) partsOf(m *ircmsg.Message) []Part {
	if limit, _ := e.multilineLimits(); limit <= 0 || !hasText(m) || e.room(m) < minRoom {
		return nil
	}
	return e.cut(m)
}

func (e *encoder) multilineBatch(m *ircmsg.Message, parts []Part) []ircmsg.Message {
	id, target := "m"+e.newLabel(), m.Params[0]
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
