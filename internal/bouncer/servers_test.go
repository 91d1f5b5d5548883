package bouncer

import (
	"os"
	"strings"
	"testing"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func (s *scene) update(change func(*storage.Network)) *scene {
	s.t.Helper()
	s.ok(s.bouncer.Networks.Update("al", "net", change, nil))
	return s.run("wait 0s")
}

func (s *scene) networkStatus() network.Status {
	s.t.Helper()
	statuses, err := s.bouncer.Networks.Statuses("al")
	s.ok(err)
	return statuses[0]
}

func TestDisconnectKeepsDevicesAndOutlastsARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- :bo!u@h PRIVMSG me :earlier")
		s.attach("A", historyCaps)
		s.update(func(n *storage.Network) { n.Disabled = true }).run("->> QUIT...\ncut\nskip\nwait 1h\nsilence\nA! (closed)")
		s.asks("CHATHISTORY LATEST bo * 5", "earlier")
		s.run("restart\nwait 1h")
		if status := s.networkStatus(); status.State != "disabled" || status.Notices != 0 || s.peers[""] != nil {
			t.Fatalf("got %+v", status)
		}
		s.ok(s.bouncer.Networks.Reconnect("al", "net"))
		s.run("wait 0s").register("", "")
	})
}

func TestReconnectCutsTheBackoffShort(t *testing.T) {
	play(t, func(s *scene) {
		s.setDown(true)
		s.run("cut\nwait 1h\nskip")
		s.setDown(false)
		s.ok(s.bouncer.Networks.Reconnect("al", "net"))
		s.run("wait 0s\n-> CAP LS 302")
	})
}

func TestServerThatGivesWayCausesNoNotice(t *testing.T) {
	play(t, func(s *scene) {
		s.update(func(n *storage.Network) { n.MoreURLs = []string{"irc://second.test"} })
		s.run("cut\n<- ERROR :Server is full").register("", "")
		if status := s.networkStatus(); status.URL != "irc://second.test" || status.State != "connected" || status.Notices != 0 {
			t.Errorf("got %+v", status)
		}
	})
}

func TestFailedRoundIsOneNoticeThatNamesTheServer(t *testing.T) {
	play(t, func(s *scene) {
		s.update(func(n *storage.Network) { n.MoreURLs = []string{"irc://second.test"} })
		s.setDown(true)
		s.run("cut\nwait 1h")
		if status := s.networkStatus(); status.Error != "irc://irc.test: connection refused" || status.Notices != 1 {
			t.Errorf("got %+v", status)
		}
	})
}

func TestChangingUserModesKeepsTheConnection(t *testing.T) {
	play(t, func(s *scene) {
		s.register("", "").update(func(n *storage.Network) { n.UserModes = "+w" }).run("wait 10s\nsilence QUIT...")
	})
}

func TestOnConnectSecretsStayOutOfCapturesAndHistory(t *testing.T) {
	play(t, func(s *scene) {
		s.update(func(n *storage.Network) {
			n.Capture, n.OnConnect = true, []string{"MSG Gate open %nick% sesame"}
		})
		const echo = "<- :me!u@h PRIVMSG Gate :open me sesame"
		s.run("cut").register(stateCaps+"echo-message", "").run("->> PRIVMSG Gate :open me sesame").run(echo).serve()
		// The engine keeps that echo to itself, but not the same words from another client of ours.
		s.run(echo)
		s.attach("A", historyCaps).asks("CHATHISTORY LATEST Gate * 5", "***")
		s.run("restart")
		capture, err := os.ReadFile(s.bouncer.Networks.CapturePath("al", "net"))
		if err != nil || !strings.Contains(string(capture), "PRIVMSG Gate") || strings.Contains(string(capture), "sesame") {
			t.Errorf("the capture holds %q: %v", capture, err)
		}
	})
}
