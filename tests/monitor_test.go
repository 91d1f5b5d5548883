package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func presence(news string) rig.Match { return rig.Is("NOTICE", rig.Any, news) }

func TestMonitorTellsOfComingAndGoing(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	s.serve("--join", channel, "--monitor", "carol")
	laptop := s.joined()
	s.link.Down.Await(rig.Is("731", "alice", "carol"))

	carol := s.server.Connect(t, "carol")
	laptop.Expect(presence("carol is online"))
	carol.Send("QUIT")
	laptop.Expect(presence("carol is offline"))
}

func TestMonitorPollsWhereTheServerLacksIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.NgIRCd)
	laptop := s.start()

	s.sluice.Run("network", "set", "test", "--monitor", "bob,carol")
	laptop.Await(presence("bob is online"))
	laptop.Await(presence("carol is offline"))
	if sent := s.link.Up.Seen(rig.Is("MONITOR")); len(sent) > 0 {
		t.Errorf("sent %q to a server without MONITOR", sent)
	}
}
