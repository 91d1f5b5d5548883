package push

import (
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// An eventKind is what a push is about. The values are those that a JSON webhook gets.
type eventKind string

const (
	privateEvent eventKind = "private"
	channelEvent eventKind = "channel"
	inviteEvent  eventKind = "invite"
	readEvent    eventKind = "read"
	testEvent    eventKind = "test"
)

// An event is one thing to push.
type event struct {
	kind eventKind
	// buffer is the conversation, or the channel of an invitation.
	network, buffer string
	// record has only a time for readEvent and testEvent.
	record storage.Record
}

// line returns the event as an IRC line of at most limit bytes. A longer one loses its tags other than the id and the time, and then its end.
func (e event) line(limit int) string {
	r := e.record
	stamp := r.Time.Time().Format(wire.TimeFormat)
	if e.kind == readEvent {
		return valid("MARKREAD "+e.buffer+" timestamp="+stamp, limit)
	}
	tags := "@time=" + stamp
	if id := ircmsg.EscapeTagValue(r.ID); id != "" && len(id) <= limit/2 {
		tags += ";msgid=" + id
	}
	if whole := strings.ToValidUTF8(tags+";"+r.Tags+" "+r.Line, replacement); r.Tags != "" && len(whole) <= limit {
		return whole
	}
	return valid(tags+" "+r.Line, limit)
}

const replacement = "\uFFFD"

// valid returns at most limit bytes of text, in UTF-8. Goguma drops a push that is not.
func valid(text string, limit int) string {
	return ircmsg.TruncateUTF8Safe(strings.ToValidUTF8(text, replacement), limit)
}

// text returns what a person is to read.
func (e event) text() string {
	switch e.kind {
	case testEvent:
		return "This is a test. Private messages, highlights and invitations will arrive like this."
	case readEvent:
		return ""
	case inviteEvent:
		return e.record.Nick() + " invited you to " + e.buffer
	default:
		text := e.record.Text()
		if said, ok := wire.ParseAction(text); ok {
			text = "* " + e.record.Nick() + " " + said
		} else if offer, ok := wire.ParseCTCP(text); ok {
			text = e.record.Nick() + " offers " + offer
		}
		return ircfmt.Strip(text)
	}
}

func (e event) title() string {
	switch e.kind {
	case testEvent:
		return "Sluice"
	case channelEvent:
		return e.record.Nick() + " in " + e.buffer + " (" + e.network + ")"
	default:
		return e.record.Nick() + " (" + e.network + ")"
	}
}

// A document is the body that a JSON webhook gets.
type document struct {
	Event   eventKind `json:"event"`
	Network string    `json:"network"`
	Buffer  string    `json:"buffer"`
	Nick    string    `json:"nick"`
	Text    string    `json:"text"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
}

func (e event) document() document {
	return document{e.kind, e.network, e.buffer, e.record.Nick(), e.text(), e.record.ID, e.record.Time.Time()}
}
