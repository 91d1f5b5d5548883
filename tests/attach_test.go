package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestSecondDeviceSeesStateOnAttach(t *testing.T) {
	t.Parallel()
	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			// All of this happens after the JOIN, so repeating the server's
			// answer to that would not pass.
			laptop := s.start()
			s.bob.Send("TOPIC %s :Tide tables", channel)
			s.bob.Send("MODE %s +v alice", channel)
			laptop.Expect(rig.Is("MODE", channel, "+v", "alice"))
			s.server.Connect(t, "carol").Join(channel)
			laptop.Expect(rig.Is("JOIN", channel).From("carol"))

			phone := rig.Dial(t, s.bouncer.Addr, "phone")
			phone.Introduce(rig.Login{Nick: "alice", Account: "alice/test@phone", Password: password})
			for _, numeric := range []string{"001", "002", "003", "004", "005", "422"} {
				phone.Expect(rig.Is(numeric, "alice"))
			}
			phone.Expect(rig.Is("JOIN", channel).From("alice"))
			phone.Expect(rig.Is("332", "alice", channel, "Tide tables"))
			phone.Expect(rig.EndOfNames(channel))

			var members []string
			for _, line := range phone.Seen(rig.Is("353", "alice", rig.Any, channel)) {
				members = append(members, strings.Fields(line.Trailing())...)
			}
			slices.Sort(members)
			if want := []string{"+alice", "@bob", "carol"}; !slices.Equal(members, want) {
				t.Errorf("members are %q, want %q", members, want)
			}
		})
	}
}
