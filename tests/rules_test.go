package tests

import (
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// Ergo tags each message with its account. ircu does not, and gives accounts only in answer to WHOX.
func TestAnIgnoredAccountOutlastsANickChangeAndARestart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		software rig.Software
		login    string
		loggedIn rig.Match
	}{
		{rig.Ergo, "NickServ :IDENTIFY", rig.Is("NOTICE").Containing("now logged in")},
		{rig.Ircu.With(rig.X), "X@" + rig.X.Host + " :LOGIN", rig.Is("NOTICE").From("X").Containing("You are now")},
	} {
		t.Run(c.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, c.software)
			s.server.Register(t, "troll", "under-the-bridge")
			troll := s.server.Connect(t, "cy")
			troll.Send("PRIVMSG %s troll under-the-bridge", c.login)
			troll.Expect(c.loggedIn)
			troll.Join(channel)
			laptop := s.start()
			laptop.Send("WHO %s", channel)
			laptop.Expect(rig.Is("315"))

			s.sluice.Run("ignore", "add", "account:Troll", "--network", "test")
			troll.Send("NICK di")
			say(troll, s.bob, channel, "zebra spam")
			s.bob.Send("PRIVMSG %s :zebra facts", channel)
			expectFirstZebra := func(device *rig.Client, want string) {
				t.Helper()
				if got := device.Expect(rig.Is("PRIVMSG", channel).Containing("zebra")).Param(1); got != want {
					t.Fatalf("got %q first, want %q", got, want)
				}
			}
			expectFirstZebra(laptop, "zebra facts")

			troll.Quit()
			s.bouncer.Stop()
			if found := s.sluice.Run("search", "zebra"); !strings.Contains(found, "zebra spam") {
				t.Fatalf("the shell's search lacks what was ignored:\n%s", found)
			}
			s.bouncer = s.sluice.Serve()
			phone := s.attach("phone", "batch", "server-time", "draft/chathistory")
			phone.Send("CHATHISTORY LATEST %s * 10", channel)
			expectFirstZebra(phone, "zebra facts")
			s.sluice.Run("ignore", "remove", "account:troll", "--network", "test")
			phone.Send("CHATHISTORY LATEST %s * 10", channel)
			expectFirstZebra(phone, "zebra spam")
		})
	}
}
