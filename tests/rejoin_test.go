package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestRejoinsKeyedChannels(t *testing.T) {
	t.Parallel()
	// One key comes from the network's settings and one from a device's JOIN.
	const configured, joined = "#configured", "#joined"

	for _, software := range allServers {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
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
				// A channel cannot be joined twice, so these are the two.
				s.bob.Expect(rig.Is("JOIN").From("alice"))
				s.bob.Expect(rig.Is("JOIN").From("alice"))
			}

			s.link.Cut()
			s.bob.Expect(rig.Is("QUIT").From("alice"))
			expectReturn()
			say(s.bob, laptop, joined, "welcome back")
			say(laptop, s.bob, configured, "the link was cut")

			s.bouncer.Stop()
			s.bob.Expect(rig.Is("QUIT").From("alice"))
			s.bouncer = s.sluice.Serve()
			expectReturn()
			laptop = s.attach("laptop")
			say(s.bob, laptop, configured, "welcome back again")
			say(laptop, s.bob, joined, "Sluice was restarted")
		})
	}
}

// A throttling server reads QUIT late. If Sluice exits before then, its
// successor finds the nick taken.
func TestRestartKeepsTheNick(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	laptop := s.start()
	s.link.Down.Expect(rig.Is("001"))
	const ergoBurst = 5
	for range ergoBurst + 1 {
		say(laptop, s.bob, channel, "using up the burst")
	}

	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	if nick := s.link.Down.Expect(rig.Is("001")).Param(0); nick != "alice" {
		t.Errorf("came back as %s", nick)
	}
}
