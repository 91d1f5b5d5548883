package wire

import "strings"

// CTCP returns the text of a message that carries a client-to-client request or reply, such as "VERSION".
func CTCP(body string) string { return "\x01" + body + "\x01" }

// ParseCTCP returns the body of a client-to-client message, and whether text is one. The closing mark is optional.
func ParseCTCP(text string) (body string, ok bool) {
	if body, ok = strings.CutPrefix(text, "\x01"); !ok {
		return text, false
	}
	return strings.TrimSuffix(body, "\x01"), true
}

// Action returns the text of a /me.
func Action(text string) string { return CTCP("ACTION " + text) }

// ParseAction returns what a /me says, and whether text is one. Any other text is returned as it is.
func ParseAction(text string) (said string, ok bool) {
	body, isCTCP := ParseCTCP(text)
	if verb, said, _ := strings.Cut(body, " "); isCTCP && verb == "ACTION" {
		return said, true
	}
	return text, false
}

// IsOffer reports whether the body of a client-to-client message offers a file or a
// direct chat, or negotiates one. It is for the user to answer, not for their client.
func IsOffer(body string) bool {
	verb, _, _ := strings.Cut(body, " ")
	return strings.EqualFold(verb, "DCC") || strings.EqualFold(verb, "TDCC") || strings.EqualFold(verb, "SDCC")
}
