package tests

import (
	"slices"
	"testing"

	"example.com/sluice/tests/rig"
)

func lookupOf(nick string) rig.Match { return rig.Is("METADATA", nick, "LIST") }

// lookups returns the targets that Sluice has looked up so far, in order.
func lookups(link *rig.Proxy) []string {
	var targets []string
	for _, line := range link.Up.Seen(lookupOf(rig.Any)) {
		targets = append(targets, line.Param(0))
	}
	return targets
}

func TestOnlySpeakersAreLookedUpAndOnlyOnce(t *testing.T) {
	t.Parallel()
	for _, software := range metadataServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			s.server.Crowd(t, 20, channel)
			laptop := subscribe(s.start("batch", metadata3.capability))
			subscribe(s.attach("phone", "batch", metadata2.capability))
			s.link.Down.Await(rig.Is("315"))

			s.server.Connect(t, "lurker").Join(channel)
			carol := s.server.Connect(t, "carol")
			carol.Join(channel)

			say(carol, laptop, channel, "before the lookup")
			s.link.Up.Await(lookupOf("carol"))
			say(carol, laptop, channel, "after the lookup")
			say(carol, laptop, "alice", "in private")
			carol.Send("NICK caroline")
			say(carol, laptop, channel, "under a new name")

			// The queue is first in, first out: any other lookup would come
			// before bob's.
			say(s.bob, laptop, channel, "last")
			s.link.Up.Await(lookupOf("bob"))
			if got, want := lookups(s.link), []string{"carol", "bob"}; !slices.Equal(got, want) {
				t.Errorf("looked up %q, want %q", got, want)
			}
		})
	}
}
