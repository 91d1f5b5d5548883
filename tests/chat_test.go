package tests

import (
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/sluice/tests/rig"
)

func TestChatBothWays(t *testing.T) {
	t.Parallel()
	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop := s.start()

			laptop.Send("PRIVMSG %s :hello, room", channel)
			s.bob.Expect(rig.Is("PRIVMSG", channel, "hello, room").From("alice"))
			s.bob.Send("PRIVMSG %s :hello, all", channel)
			laptop.Expect(rig.Is("PRIVMSG", channel, "hello, all").From("bob"))

			laptop.Send("PRIVMSG bob :hello, bob")
			s.bob.Expect(rig.Is("PRIVMSG", "bob", "hello, bob").From("alice"))
			s.bob.Send("PRIVMSG alice :hello, alice")
			laptop.Expect(rig.Is("PRIVMSG", "alice", "hello, alice").From("bob"))
		})
	}
}

func TestLongMessageArrivesWhole(t *testing.T) {
	t.Parallel()
	// 490 bytes fit the line that a device sends, but not the one that the
	// server relays with alice's address in front.
	text := strings.Repeat("a\u00e9\u8a9e\U0001F30A", 49)

	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop := s.start()
			laptop.Send("PRIVMSG %s :%s", channel, text)
			say(laptop, s.bob, channel, "end")

			lines := s.bob.Seen(rig.Is("PRIVMSG", channel).From("alice"))
			parts := lines[:len(lines)-1]
			var got strings.Builder
			for _, part := range parts {
				if !utf8.ValidString(part.Trailing()) {
					t.Errorf("split inside a character: %q", part.Trailing())
				}
				got.WriteString(part.Trailing())
			}
			if len(parts) != 2 || got.String() != text {
				t.Errorf("got %q in %d parts, want %q in 2", &got, len(parts), text)
			}
		})
	}
}

func TestDevicesSeeEachOthersMessages(t *testing.T) {
	t.Parallel()
	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop, phone := s.start(), s.attach("phone")

			say(laptop, s.bob, channel, "from the laptop")
			say(s.bob, laptop, channel, "noted")
			phone.Expect(rig.Is("PRIVMSG", channel, "noted"))

			own := rig.Is("PRIVMSG", channel, "from the laptop").From("alice")
			if n := len(phone.Seen(own)); n != 1 {
				t.Errorf("the phone saw the message %d times, want once", n)
			}
			if n := len(laptop.Seen(own)); n != 0 {
				t.Errorf("the laptop got %d echoes without asking for echo-message", n)
			}
		})
	}
}

// A server with echo-message may send such a message twice, or once.
func TestMessageToOneselfArrivesOnce(t *testing.T) {
	t.Parallel()
	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop, phone := s.start(), s.attach("phone")

			laptop.Send("PRIVMSG alice :buy milk")
			say(laptop, s.bob, channel, "done")
			s.bob.Send("PRIVMSG %s :noted", channel)
			for name, device := range map[string]*rig.Client{"laptop": laptop, "phone": phone} {
				device.Expect(rig.Is("PRIVMSG", channel, "noted"))
				if n := len(device.Seen(rig.Is("PRIVMSG", "alice", "buy milk").From("alice"))); n != 1 {
					t.Errorf("the %s saw the message %d times, want once", name, n)
				}
			}
		})
	}
}
