package ctcp

import (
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
