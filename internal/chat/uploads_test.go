package chat

import (
	"testing"

	"example.com/sluice/engine"
)

func TestThePasswordGoesOnlyToASafeFilehost(t *testing.T) {
	for _, c := range []struct {
		server, token     string
		ownToken, allowed bool
	}{
		{"ircs://irc.test", "https://IRC.test/upload", false, true},
		{"ircs://irc.test", "https://files.test/upload", true, true},
		{"irc://127.0.0.1", "http://localhost:8080/upload", false, true},
		{"ircs://znc.test", "https://upstream.test/upload", false, false},
		{"ircs://irc.test", "http://irc.test/upload", true, false},
		{"irc://127.0.0.1", "http://irc.test/upload", true, false},
		{"irc://irc.test", "http://127.0.0.1/upload", true, false},
		{"ircs://127.0.0.1", "http://127.0.0.1/upload", true, false},
		{"ircs://irc.test", "ftp://irc.test/upload", true, false},
		{"ircs://irc.test", "", true, false},
	} {
		if _, err := filehostClient(c.token, engine.Endpoint{URL: c.server}, c.ownToken); (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
