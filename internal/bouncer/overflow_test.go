package bouncer

import (
	"errors"
	"strconv"
	"testing"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func TestWhatIsDroppedAtALimitIsCountedAndToldOnce(t *testing.T) {
	for _, test := range []struct {
		told, logged string
		limit        int
		add          func(s *scene, i int)
	}{
		{"CTCP requests too fast", `what="CTCP requests" dropped=4`, ctcpBurst, func(s *scene, _ int) {
			s.run("<- :bo!u@h PRIVMSG me :\x01TIME\x01")
		}},
		{"too many device names", "what=positions dropped=4", 256, func(s *scene, i int) {
			s.bouncer.Networks.Running("al")[0].Do(func(n network.Locked) { n.AdvancePosition(strconv.Itoa(i), storage.Position{Seq: 1}) })
		}},
		{"too many notices", "what=notices dropped=4", 1000, func(s *scene, i int) {
			s.runf("<- :bo!u@h INVITE me #%d", i)
		}},
	} {
		t.Run(test.told, func(t *testing.T) {
			play(t, func(s *scene) {
				s.inChannel(stateCaps, "bo")
				for i := range test.limit + 4 {
					test.add(s, i)
				}
				s.hasLogged(test.logged)
				s.logIn("A", "").runf("A<< ...%s...\nA! ...%[1]s...", test.told)
			})
		})
	}
}

func TestKillOnAFailingDiskIsToldOnce(t *testing.T) {
	const told = "...stopped while its disk was failing..."
	play(t, func(s *scene) {
		s.bouncer.disk.report(errors.New("no space"))
		s.bouncer.disk.report(nil)
		s.run("kill").logIn("A", "").run("A! " + told)
		s.bouncer.disk.report(errors.New("no space"))
		s.run("kill\nkill").logIn("A", "").run("A<< " + told + "\nA! " + told)
	})
}
