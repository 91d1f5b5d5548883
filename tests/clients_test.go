package tests

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// The set-up lines in this file are those of docs/clients.md.

const (
	seenText   = "said while the device was here"
	missedText = "said while it was gone"
)

// missMessage returns a scene in which a device has seen one message and missed the next.
func missMessage(t *testing.T, name string) (s *scene, laptop *rig.Client) {
	t.Helper()
	s = newScene(t, rig.InspIRCd)
	laptop = s.start()
	device := s.attach(name)
	say(s.bob, device, channel, seenText)
	leave(device)
	say(s.bob, laptop, channel, missedText)
	return s, laptop
}

// expectPlayback checks what a client shows of the channel of [missMessage].
func (s *scene) expectPlayback(shown func() string) {
	s.tb.Helper()
	rig.AwaitText(s.tb, missedText, shown)
	s.bob.Send("PRIVMSG %s :welcome back", channel)
	if text := rig.AwaitText(s.tb, "welcome back", shown); strings.Count(text, missedText) != 1 || strings.Contains(text, seenText) {
		s.tb.Errorf("want the missed message once, and not the one before it, in:\n%s", text)
	}
}

func TestWeeChat(t *testing.T) {
	t.Parallel()
	s, laptop := missMessage(t, "weechat")
	weechat := rig.StartWeeChat(t,
		fmt.Sprintf("/server add test %s -notls", strings.Replace(s.bouncer.Addr, ":", "/", 1)),
		"/set irc.server.test.password alice/test@weechat:"+password,
		"/set irc.server.test.command /msg "+channel+" hello from WeeChat",
		"/connect test")

	hello := rig.Is("PRIVMSG", channel, "hello from WeeChat").From("alice")
	s.bob.Expect(hello)
	laptop.Expect(hello)
	s.expectPlayback(func() string { return weechat.Buffer("irc.test." + channel) })
}

func TestIrssi(t *testing.T) {
	t.Parallel()
	s, laptop := missMessage(t, "irssi")
	irssi := rig.StartIrssi(t)
	irssi.Enter(fmt.Sprintf("/connect %s %q", strings.Replace(s.bouncer.Addr, ":", " ", 1), "alice/test@irssi:"+password))
	s.expectPlayback(irssi.Screen)
	rig.AwaitText(t, "was synced", irssi.Screen)

	irssi.Enter("hello from irssi")
	hello := rig.Is("PRIVMSG", channel, "hello from irssi").From("alice")
	s.bob.Expect(hello)
	laptop.Expect(hello)
}
