package tests

import (
	"testing"

	"example.com/sluice/tests/rig"
)

const accountPassword = "battery-staple"

// serveWithSASL registers the account "ally" and runs Sluice with a network
// that logs in to it. Only Ergo has accounts without separate services.
func serveWithSASL(t *testing.T, saslPassword string) *scene {
	t.Helper()
	s := newScene(t, rig.Ergo)
	owner := s.server.Connect(t, "ally")
	owner.Send("REGISTER * * %s", accountPassword)
	owner.Expect(rig.Is("REGISTER", "SUCCESS"))
	owner.Send("QUIT")
	owner.AwaitHangup()

	s.sluice.RunWithInput(saslPassword+"\n", "network", "add", "test", s.link.URL(),
		"--nick", "alice", "--join", channel, "--sasl-user", "ally", "--sasl-password-stdin")
	s.bouncer = s.sluice.Serve()
	return s
}

func TestUpstreamSASL(t *testing.T) {
	t.Parallel()
	s := serveWithSASL(t, accountPassword)

	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	s.bob.Send("WHOIS alice")
	s.bob.Expect(rig.Is("330", "bob", "alice", "ally"))
}

func TestWrongSASLPasswordNeverRegisters(t *testing.T) {
	t.Parallel()
	s := serveWithSASL(t, "wrong")

	s.link.Down.Expect(rig.Is("904"))
	s.link.AwaitHangup()
	// Hanging up straight after CAP END would hide the welcome, but the
	// server would have let alice in.
	if sent := s.link.Up.Seen(rig.Is("CAP", "END")); len(sent) > 0 {
		t.Errorf("sent %q after a failed login", sent)
	}
	if seen := s.link.Down.Seen(rig.Is("001")); len(seen) > 0 {
		t.Errorf("registered without an account: %q", seen)
	}
}
