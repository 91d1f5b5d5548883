package bouncer

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"example.com/sluice/storage"
)

func (s *scene) update(change func(*storage.Network)) *scene {
	s.t.Helper()
	s.ok(s.bouncer.UpdateNetwork("al", "net", change, nil))
	return s.run("wait 0s")
}

func (s *scene) networkStatus() NetworkStatus {
	s.t.Helper()
	statuses, err := s.bouncer.Networks("al")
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
		s.ok(s.bouncer.Reconnect("al", "net"))
		s.run("wait 0s").register("", "")
	})
}

func TestReconnectCutsTheBackoffShort(t *testing.T) {
	play(t, func(s *scene) {
		s.setDown(true)
		s.run("cut\nwait 1h\nskip")
		s.setDown(false)
		s.ok(s.bouncer.Reconnect("al", "net"))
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
		capture, err := os.ReadFile(s.bouncer.CapturePath("al", "net"))
		if err != nil || !strings.Contains(string(capture), "PRIVMSG Gate") || strings.Contains(string(capture), "sesame") {
			t.Errorf("the capture holds %q: %v", capture, err)
		}
	})
}

func TestPlainPasswordRuleHoldsForEveryServerAndSecret(t *testing.T) {
	const plain = "irc://second.test"
	for i, test := range []struct {
		n       storage.Network
		refused bool
	}{
		{storage.Network{SASLUser: "me", SASLPassword: "secret"}, true},
		{storage.Network{Identify: "q", IdentifyPassword: "secret"}, true},
		{storage.Network{Identify: "q", IdentifyPassword: "secret", PlainPasswords: true}, false},
		{storage.Network{ServerPasswords: map[string]string{plain: "secret"}}, true},
		{storage.Network{ServerPasswords: map[string]string{"ircs://irc.test": "secret"}}, false},
		{storage.Network{OnConnect: []string{"/msg NickServ identify secret"}}, true},
		{storage.Network{OnConnect: []string{"WAIT 1", "OPER me secret"}}, true},
		{storage.Network{OnConnect: []string{"MODE %nick% +x", "JOIN #a key", "MSG #a hello"}}, false},
	} {
		test.n.SetURLs([]string{"ircs://irc.test", plain})
		if err := checkLogin(test.n); errors.Is(err, ErrPlainPassword) != test.refused {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestServersPasswordFollowsOnlyItsHost(t *testing.T) {
	n := storage.Network{ServerPasswords: map[string]string{"irc://a": "of a", "irc://b": "of b", "irc://c:1": "of c"}}
	n.SetURLs([]string{"ircs://A", "irc://new", "irc://c:2"})
	got := keepServerPasswords(n, []string{"irc://a", "irc://b", "irc://c:1", "irc://c:2"})
	if !maps.Equal(got, map[string]string{"ircs://A": "of a"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnyServerThatAUserChoseKeepsTheNetworkRestricted(t *testing.T) {
	n := storage.Network{URL: "irc://admins.test"}
	for i, step := range []struct {
		admin      bool
		urls       string
		restricted bool
	}{
		{false, "irc://admins.test irc://users.test", true},
		{true, "irc://other.test irc://users.test", true},
		{true, "irc://one.test irc://two.test", false},
		{false, "irc://one.test irc://two.test", false},
		{false, "irc://two.test irc://one.test", true},
	} {
		Caller{Admin: step.admin}.Change(&n, func(n *storage.Network) { n.SetURLs(strings.Fields(step.urls)) })
		if n.Restricted != step.restricted {
			t.Errorf("step %d: restricted is %v", i, n.Restricted)
		}
	}
}
