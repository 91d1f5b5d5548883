package tests

import (
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

func TestOutageIsFilledOnceOnEveryDevice(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	crowd := s.server.Crowd(t, 50, channel)
	s.bob.Join("#later")
	s.bob.Send("PRIVMSG #later :said before alice came")
	laptop, desktop := s.start(taggedCaps...), s.attach("desktop", chathistoryCaps...)
	phone, tablet := s.attach("phone", taggedCaps...), s.attach("tablet", chathistoryCaps...)
	s.bob.Send("PRIVMSG %s :before", channel)
	before := rig.Is("PRIVMSG", channel, "before")
	lastSeen := tablet.Expect(before).Tags["msgid"]
	leave(tablet)
	phone.Expect(before)
	leave(phone)

	var missed []string
	s.link.Outage(func() {
		s.bob.Expect(rig.Is("QUIT").From("alice"))
		missed = chatter(crowd, 5)
		for _, text := range missed {
			s.bob.Await(rig.Is("PRIVMSG", channel, text))
		}
	})
	laptop.Expect(before)
	laptop.Expect(rig.Is("PRIVMSG", channel))
	// Fetches take turns, so this one shows that the gap's last page is in.
	laptop.Send("JOIN #later")
	laptop.Await(rig.Is("PRIVMSG", "#later", "said before alice came"))

	phone, tablet = s.attach("phone", taggedCaps...), s.attach("tablet", chathistoryCaps...)
	page(tablet, "CHATHISTORY AFTER %s msgid=%s 1000", channel, lastSeen)

	s.bob.Send("PRIVMSG %s :after", channel)
	for name, device := range map[string]*rig.Client{"laptop": laptop, "desktop": desktop, "phone": phone, "tablet": tablet} {
		device.Await(rig.Is("PRIVMSG", channel, "after"))
		for _, text := range missed {
			if n := len(device.Seen(rig.Is("PRIVMSG", channel, text))); n != 1 {
				t.Errorf("the %s got %q %d times", name, text, n)
			}
		}
		// The fetch overlaps it. Those that were away saw it on their first connection.
		want := 0
		if device == laptop || device == desktop {
			want = 1
		}
		if n := len(device.Seen(before)); n != want {
			t.Errorf("the %s got the message from before the outage %d times, want %d", name, n, want)
		}
	}
}

func TestOutageIsMarkedWhereTheServerKeepsNoHistory(t *testing.T) {
	t.Parallel()
	mark := rig.Where("the mark of a gap", func(m *irc.Message) bool {
		return m.Command == "304" && strings.Contains(m.Trailing(), "may be missing in "+channel)
	})
	for _, software := range plainServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop := s.start()
			s.link.Cut()
			laptop.Expect(mark)

			phone := s.attach("phone")
			s.bob.Send("PRIVMSG %s :after", channel)
			for _, device := range []*rig.Client{laptop, phone} {
				device.Expect(rig.Is("PRIVMSG", channel, "after"))
				if marks := device.Seen(mark); len(marks) != 1 {
					t.Errorf("got %d marks, want 1", len(marks))
				}
			}
		})
	}
}
