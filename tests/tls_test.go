package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

func TestUpstreamTLSIsVerified(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("network", "add", "test", "ircs://"+s.server.TLSAddr, "--nick", "alice", "--join", channel)

	s.bouncer = s.sluice.Serve()
	s.bouncer.AwaitLog("certificate")
	s.bob.Send("ISON alice")
	if online := s.bob.Expect(rig.Is("303")).Trailing(); online != "" {
		t.Fatalf("%q connected without trusting the certificate", online)
	}

	s.sluice.Run("network", "set", "test", "--tls-ca", s.server.CAFile)
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	laptop := s.attach("laptop")
	say(s.bob, laptop, channel, "is this private?")
	say(laptop, s.bob, channel, "as far as the server")
}
