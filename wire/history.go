package wire

import (
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Reference is a place in a buffer's history, as CHATHISTORY and MARKREAD
// name it: a message's id, or else a time. The zero value is no place, written *.
type Reference struct {
	ID   string
	Time time.Time
}

// ReferenceTo returns the place of a message that was sent at the given time: its id, if it has one.
func ReferenceTo(m *ircmsg.Message, sent time.Time) Reference {
	if id := Tag(m, "msgid"); IsWord(id) {
		return Reference{ID: id}
	}
	return Reference{Time: sent.UTC().Truncate(time.Millisecond)}
}

// ParseReference reads msgid=ID or timestamp=TIME.
func ParseReference(text string) (r Reference, ok bool) {
	switch kind, value, _ := strings.Cut(text, "="); kind {
	case "msgid":
		return Reference{ID: value}, value != ""
	case "timestamp":
		t, err := time.Parse(time.RFC3339Nano, value)
		return Reference{Time: t.UTC()}, err == nil
	default:
		return Reference{}, false
	}
}

// String returns r as a parameter.
func (r Reference) String() string {
	switch {
	case r.ID != "":
		return "msgid=" + r.ID
	case r.Time.IsZero():
		return "*"
	default:
		return "timestamp=" + r.Time.UTC().Format(TimeFormat)
	}
}

// HistoryPage returns the CHATHISTORY command for one page. verb is LATEST, BEFORE, AFTER or AROUND.
func HistoryPage(verb, buffer string, from Reference, limit int) ircmsg.Message {
	return New("CHATHISTORY", verb, buffer, from.String(), strconv.Itoa(limit))
}

// HistoryBetween returns the CHATHISTORY command that asks for up to limit messages of a buffer between two points.
func HistoryBetween(buffer string, from, to Reference, limit int) ircmsg.Message {
	return New("CHATHISTORY", "BETWEEN", buffer, from.String(), to.String(), strconv.Itoa(limit))
}

// HistoryTargets returns the CHATHISTORY command that lists the buffers with messages between two times.
func HistoryTargets(from, to time.Time, limit int) ircmsg.Message {
	return New("CHATHISTORY", "TARGETS", Reference{Time: from}.String(), Reference{Time: to}.String(), strconv.Itoa(limit))
}

// ParseHistoryTarget reads one reply to [HistoryTargets]. Servers give the time with or without "timestamp=".
func ParseHistoryTarget(m *ircmsg.Message) (buffer string, latest time.Time, ok bool) {
	latest, _ = time.Parse(time.RFC3339Nano, strings.TrimPrefix(Last(m), "timestamp="))
	return Param(m, 1), latest, m.Command == "CHATHISTORY" && IsWord(Param(m, 1))
}
