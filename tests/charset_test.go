package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestLegacyCharset(t *testing.T) {
	t.Parallel()
	const legacy, unicode = "ol\xe9, 5 \x80", "ol\u00e9, 5 \u20ac"
	const legacyChannel = "#caf\xe9"

	for _, software := range plainServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			s.serve("--join", channel, "--charset", "windows-1252")
			laptop := s.joined("standard-replies")

			s.bob.Send("PRIVMSG %s :%s", channel, legacy)
			laptop.Expect(rig.Is("PRIVMSG", channel, unicode).From("bob"))

			laptop.Send("PRIVMSG %s :\u8a9e", channel)
			laptop.Expect(rig.Is("FAIL", "PRIVMSG"))
			laptop.Send("PRIVMSG %s :%s", channel, unicode)
			if got := s.bob.Expect(rig.Is("PRIVMSG", channel)).Trailing(); got != legacy {
				t.Errorf("bob got %q, want %q", got, legacy)
			}

			// A name is not text: converted, it would be another channel.
			s.bob.Join(legacyChannel)
			laptop.Join(legacyChannel)
			say(s.bob, laptop, legacyChannel, "same room")
		})
	}
}
