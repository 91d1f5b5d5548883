package tests

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestIrssiIsToldWhatHappenedWhileItWasAway(t *testing.T) {
	t.Parallel()
	for _, software := range []rig.Software{rig.Ergo, rig.NgIRCd} {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, software)
			laptop := s.start()
			s.bob.Send("KICK %s alice :be good", channel)
			laptop.Expect(rig.Is("KICK", channel, "alice"))

			irssi := rig.StartIrssi(t)
			irssi.Enter(fmt.Sprintf("/connect %s %q", strings.Replace(s.bouncer.Addr, ":", " ", 1), "alice/test@irssi:"+password))
			rig.AwaitText(t, "bob kicked you from "+channel, irssi.Screen)
		})
	}
}
