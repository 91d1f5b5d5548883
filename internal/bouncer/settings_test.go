package bouncer

import (
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/sluice/storage"
)

func TestCaptureFollowsARename(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Capture = true }, nil))
		s.run("cut\nwait 5s").register("", "")
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Name = "other" }, nil))
		capture, _ := os.ReadFile(s.bouncer.Networks.CapturePath("al", "other"))
		if _, err := os.Stat(s.bouncer.Networks.CapturePath("al", "net")); err == nil || !strings.Contains(string(capture), "001 me") {
			t.Errorf("the old file gives %v, and the new one holds %q", err, capture)
		}
	})
}

func TestRetentionSparesANetworkThatHasTakenTheName(t *testing.T) {
	play(t, func(s *scene) {
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Keep = "1h" }, nil))
		listed, err := s.bouncer.Networks.Settings("al", "net")
		s.ok(errors.Join(err, s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Name, n.Disabled = "old", true }, nil)))
		s.addNetwork()
		s.inChannel(stateCaps, "bo").run("<- @time=1990-01-01T00:00:00.000Z :bo!u@h PRIVMSG me :kept")
		s.ok(s.bouncer.Histories.trim(listed))
		s.attach("A", historyCaps).asks("CHATHISTORY LATEST bo * 5", "kept")
	})
}
