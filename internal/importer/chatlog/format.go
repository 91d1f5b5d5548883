// Package chatlog reads the chat logs that clients and bouncers keep for
// people to read, as opposed to their logs of raw traffic.
package chatlog

import "strings"

// A Format is a kind of chat log, named by the program that writes it.
type Format string

// The formats. soju's file store writes that of ZNC, and XChat that of HexChat.
const (
	ZNC     Format = "ZNC"
	WeeChat Format = "WeeChat"
	Irssi   Format = "irssi"
	HexChat Format = "HexChat"
	Textual Format = "Textual"
	Lounge  Format = "The Lounge"
)

// Detect returns the format that most of a file's first lines have, or "" if
// none has any, and how many have it.
func Detect(lines []string) (best Format, most int) {
	counts := map[Format]int{}
	for _, line := range lines {
		counts[formatOf(line)]++
	}
	for _, format := range []Format{ZNC, WeeChat, Irssi, HexChat, Textual, Lounge} {
		if counts[format] > most {
			best, most = format, counts[format]
		}
	}
	return best, most
}

// formatOf returns the format that a line suggests, or "". Each program lets
// its user choose the timestamp, so what follows that counts for more.
func formatOf(line string) Format {
	s, body, ok := cutStamp(line)
	if !ok {
		m, _ := parseMarker(line)
		return m.format
	}
	prefix, _, hasColumns := strings.Cut(body, "\t")
	hasColumns = hasColumns && !strings.Contains(strings.TrimSpace(prefix), " ")
	_, isTalk := parseTalk(body, "")
	switch {
	case hasColumns && s.beforeTab:
		return WeeChat
	case hasColumns:
		return HexChat
	case s.zone != nil && !s.isUTC() && s.bracketed && (isTalk || isTextualEvent(body)):
		return Textual
	case !isTalk && !strings.HasPrefix(body, "*** ") && !strings.HasPrefix(body, "-!- "):
		return ""
	case s.isUTC() && s.bracketed:
		return Lounge
	case s.monthName != "":
		return HexChat
	case s.bracketed && !strings.HasPrefix(body, "-!- "), strings.HasPrefix(body, "*** "):
		return ZNC
	default:
		return Irssi
	}
}

func isTextualEvent(body string) bool {
	_, _, ok := textualEvents.parse(body, "")
	return ok || isSessionRule(body)
}

// isSessionRule reports whether body is the line with which Textual begins or ends a session.
func isSessionRule(body string) bool {
	return strings.HasPrefix(body, "-----") && strings.HasSuffix(strings.TrimSpace(body), " Session -------------")
}
