package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestTUIMentionsKeepToTheirOwnNetwork(t *testing.T) {
	t.Parallel()
	s, _ := simulatedScene(t, 0, "#aa")
	server := rig.Ergo.Start(t)
	bob := server.Connect(t, "bob")
	bob.Join(channel)
	s.sluice.Run("network", "add", "other", "irc://"+server.Addr, "--nick", "alice", "--join", channel)
	bob.Expect(rig.Is("JOIN", channel).From("alice"))
	bob.Send("PRIVMSG %s :alice: look", channel)

	tui := s.sluice.Terminal(100, 24, "tui")
	tui.Shows("Mentions")
	tui.Shows("#aa")
	tui.Press("C-k", "#aa", "Enter")
	tui.Shows("│ #aa")
	tui.Press("M-m")
	tui.Shows("other/" + channel + " alice: look")
	tui.Enter("/whois")
	tui.Shows("Profile", "bob", "@"+channel)
	tui.Press("Escape")
	tui.Clears("Profile")

	s.sluice.Run("network", "remove", "other")
	tui.Clears("alice: look")
}
