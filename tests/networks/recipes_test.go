package networks

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/irc.v4"

	"example.com/sluice/tests/rig"
)

// These follow the manual's recipes for the large networks, on their server
// software. InspIRCd repeats Libera.Chat's, because CI has no Solanum.

// newMembersOnlyScene returns a scene whose room admits only those who are logged in.
func newMembersOnlyScene(t *testing.T, n network) *scene {
	t.Helper()
	s := newScene(t, n, 1)
	s.observer.Send("MODE %s %s", s.room, n.registeredOnly)
	s.observer.Expect(rig.Is("MODE", s.room, n.registeredOnly))
	return s
}

func TestSASLOverTLS(t *testing.T) {
	t.Parallel()
	for _, n := range []network{libera, inspircd} {
		t.Run(n.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newMembersOnlyScene(t, n)
			s.addNetwork("ircs://"+s.server.TLSAddr, accountPassword, "--tls-ca", s.server.CAFile)
			s.serve()
			s.awaitJoins()
			s.checkAccount()
			s.check()
		})
	}
}

func TestLoginByCertificate(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		network
		digits int // in the kind of fingerprint that the server takes
	}{{libera, 128}, {inspircd, 64}} {
		t.Run(test.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newMembersOnlyScene(t, test.network)
			s.addNetwork("ircs://"+s.server.TLSAddr, accountPassword, "--tls-ca", s.server.CAFile)
			printed := s.sluice.Run("network", "cert", "test")
			fingerprint := regexp.MustCompile(fmt.Sprintf(`\b[0-9a-f]{%d}\b`, test.digits)).FindString(printed)
			if fingerprint == "" {
				t.Fatalf("no fingerprint of %d digits in:\n%s", test.digits, printed)
			}
			s.serve()
			s.awaitJoins()

			// With no argument, NickServ adds the certificate that the server sees.
			s.laptop.Send("PRIVMSG NickServ :CERT ADD")
			s.laptop.Expect(rig.Is("NOTICE").From("NickServ").Containing("Added fingerprint \x02" + fingerprint))

			// The password is spoilt, so that only the certificate can log in.
			s.sluice.RunWithInput("wrong\n", "network", "set", "test", "--sasl-mechanism", "external", "--sasl-password-stdin")
			s.observer.Expect(rig.Is("QUIT").From("alice"))
			s.observer.Expect(rig.Is("JOIN", s.room).From("alice"))
			s.checkAccount()
			s.talk("no password")
			s.checkNotices(nil)
		})
	}
}

func TestLoginByMessageComesBeforeJoins(t *testing.T) {
	t.Parallel()
	hideHost := []string{"--on-connect", "MODE %nick% +x"}
	for _, test := range []struct {
		network
		flags []string
		host  string
	}{
		{oftc, nil, "127.0.0.1"},
		{undernet, hideHost, "ally.users.ircu.test"},
		{quakenet, hideHost, "ally.users.ircu.test"},
	} {
		t.Run(test.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newMembersOnlyScene(t, test.network)
			s.addNetwork(s.link.URL(), accountPassword, test.flags...)
			expectLogin := func() {
				if host := s.observer.Expect(rig.Is("JOIN", s.room).From("alice")).Host; host != test.host {
					t.Errorf("joined with the host %s, want %s", host, test.host)
				}
				s.checkAccount()
			}
			s.serve()
			expectLogin()
			s.reconnect()
			expectLogin()

			// On ircu the mode also silences carol, who has no account.
			open := strings.Replace(s.registeredOnly, "+", "-", 1)
			s.observer.Send("MODE %s %s", s.room, open)
			s.carol.Expect(rig.Is("MODE", s.room, open))
			s.check()
			if joins := s.link.Up.Seen(rig.Is("JOIN")); len(joins) != s.connections {
				t.Errorf("sent %q, want one JOIN for each connection", joins)
			}
		})
	}
}

func TestWrongPasswordByMessageIsOneNotice(t *testing.T) {
	t.Parallel()
	for _, n := range []network{oftc, undernet, quakenet} {
		t.Run(n.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, n, 1)
			s.addNetwork(s.link.URL(), "wrong")
			s.serve()
			s.awaitJoins()
			s.reconnect()
			s.awaitJoins()
			// A second cut would rightly bring a notice of its own.
			s.sluice.Run("network", "reconnect", "test")
			s.connections++
			s.awaitJoins()
			s.talk("still not logged in")
			s.checkNotices([]string{"password"})
		})
	}
}

func TestWrongPasswordBySASLIsOneNotice(t *testing.T) {
	t.Parallel()
	for _, n := range []network{libera, inspircd} {
		t.Run(n.software.Name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, n, 1)
			s.addNetwork(s.link.URL(), "wrong")
			s.serve()
			// The third attempt shows that Sluice has dealt with the second.
			for range 3 {
				s.link.Down.Expect(rig.Is(irc.ERR_SASLFAIL))
			}
			s.checkNotices([]string{"password"})
		})
	}
}
