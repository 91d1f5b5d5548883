package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestUpstreamTLSIsVerified(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.serveAt("ircs://"+s.server.TLSAddr, "", "--join", channel)
	s.bouncer.AwaitLog("certificate")
	s.expectAbsent()

	s.sluice.Run("network", "set", "test", "--tls-ca", s.server.CAFile)
	s.expectChat()
}

func TestPinOverridesAuthorities(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.serveAt("ircs://"+s.server.TLSAddr, "", "--join", channel,
		"--tls-ca", s.server.CAFile, "--tls-pin", rig.NewIdentity(t).Fingerprint)
	s.bouncer.AwaitLog(s.server.Fingerprint)
	s.expectAbsent()

	s.sluice.Run("network", "set", "test", "--tls-ca", "", "--tls-pin", s.server.Fingerprint)
	s.expectChat()
}

// The link leads to the plain port, so what it does not see went by TLS.
func TestSTSPolicyIsKept(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.ErgoWithSTS())
	expectTLS := func(when string) {
		t.Helper()
		s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
		if n := len(s.link.Up.Seen(rig.Is("CAP", "LS"))); n != 1 {
			t.Fatalf("%s: %d plain connections so far, want 1", when, n)
		}
	}

	s.serve("--join", channel, "--tls-ca", s.server.CAFile)
	s.link.AwaitHangup()
	expectTLS("at first")
	if seen := s.link.Down.Seen(rig.Is("001")); len(seen) > 0 {
		t.Errorf("registered without TLS: %q", seen)
	}

	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	expectTLS("after a restart")

	s.sluice.Run("network", "set", "test", "--realname", "Alice")
	expectTLS("after a change of settings")

	s.sluice.Run("network", "set", "test", "--no-sts")
	s.link.Down.Expect(rig.Is("001"))
}

func TestSTSSendsNoPasswordInTheClear(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.ErgoWithSTS())
	s.registerAccount()
	s.serveAt(s.link.URL(), "for the server\n"+accountPassword+"\n", "--join", channel, "--tls-ca", s.server.CAFile,
		"--server-password-stdin", "--sasl-user", "ally", "--sasl-password-stdin")

	s.link.AwaitHangup()
	s.expectAccount()
	if sent := s.link.Up.Seen(rig.Is("PASS").Or(rig.Is("AUTHENTICATE"))); len(sent) > 0 {
		t.Errorf("sent %q before the upgrade", sent)
	}
}
