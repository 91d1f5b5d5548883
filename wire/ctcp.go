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
	if said, ok = strings.CutPrefix(text, "\x01ACTION "); !ok {
		return text, false
	}
	return strings.TrimSuffix(said, "\x01"), true
}

// IsOffer reports whether the body of a client-to-client message offers a file or a
// direct chat, or negotiates one. It is for the user to answer, not for their client.
func IsOffer(body string) bool {
	verb, _, _ := strings.Cut(body, " ")
	return strings.EqualFold(verb, "DCC") || strings.EqualFold(verb, "TDCC") || strings.EqualFold(verb, "SDCC")
}

// AnswerCTCP returns the text of the NOTICE that answers a request, and whether the request is
// one that a client answers by itself. The text is empty if it would be too long.
func AnswerCTCP(text string) (answer string, known bool) {
	body, _ := ParseCTCP(text)
	request, _, _ := strings.Cut(body, "\x01") // so that an answer cannot hold a second request
	verb, _, _ := strings.Cut(request, " ")
	answer, known = map[string]string{
		"VERSION": "VERSION Sluice", "CLIENTINFO": "CLIENTINFO ACTION CLIENTINFO PING VERSION", "PING": request,
	}[strings.ToUpper(verb)]
	if !known || len(answer) >= MaxBody/2 {
		return "", known
	}
	return CTCP(answer), true
}
