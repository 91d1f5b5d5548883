package tests

import (
	"slices"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestSOCKSProxyResolvesTheName(t *testing.T) {
	t.Parallel()
	const proxyPassword = "p@ss: w/rd%"
	s := newScene(t, rig.InspIRCd)
	proxy := rig.NewSOCKS(t, "tunnel", proxyPassword)
	hidden := strings.Replace(s.server.TLSAddr, "127.0.0.1", rig.HiddenHost, 1)

	s.serveAt("ircs://"+hidden, "not-"+proxyPassword+"\n", "--join", channel, "--tls-ca", s.server.CAFile,
		"--proxy", "socks5://tunnel@"+proxy.Addr, "--proxy-password-stdin")
	if fault := s.bouncer.AwaitLog("authentication failed"); strings.Contains(fault, "rd%") {
		t.Errorf("the log shows the password: %s", fault)
	}

	s.sluice.RunWithInput(proxyPassword+"\n", "network", "set", "test", "--proxy-password-stdin")
	s.expectChat()
	if got := proxy.Requests(); !slices.Equal(got, []string{hidden}) {
		t.Errorf("the proxy was asked for %q, want %q", got, hidden)
	}
}

func TestWebSocketUpstream(t *testing.T) {
	t.Parallel()
	t.Run("ws", func(t *testing.T) {
		t.Parallel()
		s := newScene(t, rig.Ergo)
		s.serveAt("ws://"+s.server.WSAddr, "", "--join", channel)
		s.expectChat()
	})
	t.Run("wss", func(t *testing.T) {
		t.Parallel()
		s := newScene(t, rig.Ergo)
		s.serveAt("wss://"+s.server.WSSAddr+"/webirc", "", "--join", channel)
		s.bouncer.AwaitLog("certificate")
		s.expectAbsent()

		s.sluice.Run("network", "set", "test", "--tls-ca", s.server.CAFile)
		s.expectChat()
	})
}
