package tests

import (
	"encoding/base64"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

const accountPassword = "battery-staple"

// registerAccount makes the account "ally", and returns a client that is logged
// in to it. Only Ergo has accounts without separate services.
func (s *scene) registerAccount() *rig.Client {
	s.tb.Helper()
	owner := s.server.Connect(s.tb, "ally")
	owner.Send("REGISTER * * %s", accountPassword)
	owner.Expect(rig.Is("REGISTER", "SUCCESS"))
	return owner
}

// expectAccount waits for alice to join, logged in to that account.
func (s *scene) expectAccount() {
	s.tb.Helper()
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	s.bob.Send("WHOIS alice")
	s.bob.Expect(rig.Is("330", "bob", "alice", "ally"))
}

// serveWithSASL runs Sluice with a network that logs in to that account.
func serveWithSASL(t *testing.T, saslPassword string, networkFlags ...string) *scene {
	t.Helper()
	s := newScene(t, rig.Ergo)
	owner := s.registerAccount()
	owner.Send("QUIT")
	owner.AwaitHangup()

	s.serveAt(s.link.URL(), saslPassword+"\n",
		append(networkFlags, "--join", channel, "--sasl-user", "ally", "--sasl-password-stdin")...)
	return s
}

func TestUpstreamSASL(t *testing.T) {
	t.Parallel()
	serveWithSASL(t, accountPassword).expectAccount()
}

func TestSCRAMKeepsThePasswordOffTheWire(t *testing.T) {
	t.Parallel()
	s := serveWithSASL(t, accountPassword, "--sasl-mechanism", "scram-sha-256")
	s.expectAccount()

	s.link.Up.Expect(rig.Is("AUTHENTICATE", "SCRAM-SHA-256"))
	for _, line := range s.link.Up.Seen(rig.Is("AUTHENTICATE")) {
		if data, err := base64.StdEncoding.DecodeString(line.Param(0)); err == nil && strings.Contains(string(data), accountPassword) {
			t.Errorf("sent the password in %q", data)
		}
	}
}

func TestSASLExternal(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.Ergo)
	known, unknown := rig.NewIdentity(t), rig.NewIdentity(t)
	owner := s.registerAccount()
	owner.Send("NICKSERV CERT ADD %s", known.Fingerprint)
	owner.Send("QUIT")
	owner.AwaitHangup()

	s.serveAt("ircs://"+s.server.TLSAddr, "", "--join", channel, "--tls-ca", s.server.CAFile,
		"--sasl-mechanism", "external", "--tls-cert", unknown.File)
	s.bouncer.AwaitLog("login failed")
	s.expectAbsent()

	s.sluice.Run("network", "set", "test", "--tls-cert", known.File)
	s.expectAccount()
}

func TestWrongSASLPasswordNeverRegisters(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"plain", "scram-sha-256"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			s := serveWithSASL(t, "wrong", "--sasl-mechanism", mechanism)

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
		})
	}
}
