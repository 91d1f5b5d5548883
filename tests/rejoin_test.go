package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestRejoinsKeyedChannels(t *testing.T) {
	t.Parallel()
	// One key comes from the network's settings and one from a device's JOIN.
	const configured, joined = "#configured", "#joined"

	onEach(t, allServers, func(_ *testing.T, s *scene) {
		for name, key := range map[string]string{configured: "sesame", joined: "swordfish"} {
			s.bob.Join(name)
			s.bob.Send("MODE %s +k %s", name, key)
			s.bob.Expect(rig.Is("MODE", name, "+k"))
		}
		s.serve("--join", configured+" sesame")
		laptop := s.attach("laptop")
		laptop.Expect(rig.EndOfNames(configured))
		laptop.Send("JOIN %s swordfish", joined)
		laptop.Expect(rig.EndOfNames(joined))

		expectReturn := func() {
			s.bob.Expect(rig.Is("QUIT").From("alice"))
			// A channel cannot be joined twice, so these are the two.
			s.bob.Expect(rig.Is("JOIN").From("alice"))
			s.bob.Expect(rig.Is("JOIN").From("alice"))
		}

		s.link.Cut()
		expectReturn()
		say(s.bob, laptop, joined, "welcome back")
		say(laptop, s.bob, configured, "the link was cut")

		s.bouncer.Stop()
		s.bouncer = s.sluice.Serve()
		expectReturn()
		laptop = s.attach("laptop")
		say(s.bob, laptop, configured, "welcome back again")
		say(laptop, s.bob, joined, "Sluice was restarted")
	})
}
