package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

// moderating has alice's terminal open on a channel in which she is an operator and bob is not.
func moderating(t *testing.T, software rig.Software, viaBouncer bool) (*scene, *rig.Terminal) {
	t.Helper()
	s := newScene(t, software)
	var tui *rig.Terminal
	if viaBouncer {
		s.serve("--join", channel, "--throttle", "none")
		tui = s.sluice.Terminal(160, 70, "tui")
	} else {
		tui = s.sluice.Terminal(160, 70, "tui", s.link.URL(), "--nick", "alice")
		tui.Shows("Connected as alice")
		tui.Enter("/join " + channel)
	}
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	tui.Shows("│ " + channel)
	s.bob.Send("MODE %s +o-o alice bob", channel)
	tui.Shows("bob gave operator status to alice; took operator status from bob")
	return s, tui
}

func TestTUIModeratesAChannel(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		software   rig.Software
		viaBouncer bool
	}{{rig.InspIRCd, true}, {rig.Solanum, true}, {rig.Ergo, false}, {rig.UnrealIRCd, true}} {
		t.Run(c.software.Name, func(t *testing.T) {
			t.Parallel()
			s, tui := moderating(t, c.software, c.viaBouncer)
			tui.Enter("/quiet bob")
			tui.Shows("alice quieted ")
			s.bob.Send("PRIVMSG %s :let me speak", channel)
			s.bob.Expect(rig.Is("404"))
			tui.Enter("/unquiet bob")
			tui.Shows("alice unquieted ")

			tui.Enter("/kickban bob enough")
			tui.Shows("alice banned ", "alice kicked bob: enough")
			s.bob.Send("JOIN %s", channel)
			s.bob.Expect(rig.Is("474"))
			tui.Enter("/ban")
			tui.Shows("The ban list of "+channel, "1 of 1", "Set by", "bob", "alice", "Enter remove")
			tui.Press("Enter", "y")
			tui.Shows("Nothing to show")
			s.bob.Join(channel)
		})
	}
}

func TestTUIIgnoresAndReconnectsThroughTheBouncer(t *testing.T) {
	t.Parallel()
	s, tui := moderating(t, rig.Ergo, true)
	tui.Enter("/ignore bob")
	tui.Shows("Now ignoring bob on test, on all your devices")
	for range 2 {
		tui.Enter("/ignore")
		tui.Shows("Ignored on test", "bob", "by the bouncer")
		tui.Press("C-c")
		tui.Clears("Ignored on test")
	}
	tui.Enter("/unignore bob")
	tui.Shows("No longer ignoring bob")
	s.bob.Send("PRIVMSG %s :back again", channel)
	tui.Shows("back again")

	tui.Enter("/highlight new release")
	tui.Shows("Now highlighting new release on all networks")
	tui.Enter("/notify nothing")
	tui.Shows("notifies for nothing")
	s.bob.Send("PRIVMSG %s :a New Release", channel)
	tui.Shows("a New Release")
	tui.Shows("Mentions")

	tui.Enter("/disconnect")
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	tui.Enter("/reconnect")
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
}
