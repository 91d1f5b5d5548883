package ctcp

import (
	"strings"
	"testing"

	"example.com/sluice/wire"
)

func TestIsRequest(t *testing.T) {
	for text, want := range map[string]bool{
		"\x01VERSION\x01": true, "\x01ACTIONS\x01": true, "VERSION": false,
		"\x01ACTION waves\x01": false, "\x01ACTION\x01": false, "\x01DCC SEND f 1 2\x01": false,
	} {
		if m := wire.New("PRIVMSG", "me", text); IsRequest(&m) != want {
			t.Errorf("IsRequest(%q) = %v", text, !want)
		}
	}
}

// FuzzAnswer checks that an answer is one short reply to the verb that was asked.
func FuzzAnswer(f *testing.F) {
	f.Add("\x01PING 1\x01\x01VERSION\x01")
	f.Add("\x01clientinfo")
	f.Fuzz(func(t *testing.T, text string) {
		answer, known := Answer(text)
		if answer == "" {
			return
		}
		body, isCTCP := wire.ParseCTCP(answer)
		verb, _, _ := strings.Cut(body, " ")
		if !known || !isCTCP || strings.Contains(body, "\x01") || len(answer) > wire.MaxBody || !strings.Contains(strings.ToUpper(text), strings.ToUpper(verb)) {
			t.Errorf("%q is answered with %q", text, answer)
		}
	})
}
