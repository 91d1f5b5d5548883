package bouncer

import (
	"fmt"
	"strings"
	"testing"

	"example.com/sluice/internal/accounts"
)

func (s *scene) addDevice(name string) string {
	s.t.Helper()
	_, password, err := s.bouncer.Accounts.Devices.Add("al", name)
	s.ok(err)
	return password
}

func (s *scene) logInWith(peer, name, password string) *scene {
	s.t.Helper()
	return s.runf("%s> PASS %s:%s\n%[1]s> NICK x\n%[1]s> USER x 0 * :x", peer, name, password)
}

func (s *scene) wantDevices(want string) {
	s.t.Helper()
	devices, err := s.bouncer.Accounts.Devices.List("al")
	s.ok(err)
	var got []string
	for _, d := range devices {
		got = append(got, fmt.Sprintf("%s password=%t connections=%d seen=%t", d.Name, d.HasPassword, len(d.Connections), !d.LastSeen.IsZero()))
	}
	if strings.Join(got, "; ") != want {
		s.t.Fatalf("the devices are %q, want %q", got, want)
	}
}

func TestDevicePasswordNamesItsDeviceAndCanBeRevoked(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo")
		phone, tablet := s.addDevice("My Phone"), s.addDevice("tablet")
		s.run("<- :bo!u@h PRIVMSG #go :one")
		s.logInWith("A", "al@tablet", phone).run("A<< ...one\nwait 1s").logInWith("B", "al", tablet).run("B<< ...one\nB.cut").attach("C", "")
		s.wantDevices("c password=false connections=1 seen=true; my-phone password=true connections=1 seen=true; tablet password=true connections=0 seen=true")

		_, err := s.bouncer.Accounts.Devices.Remove("al", "my-phone")
		s.ok(err)
		s.run("wait 0s\nA<< ERROR ...removed...\nC! ERROR ...").logInWith("D", "al", phone).run("D<< 464 ...\nrestart")
		s.wantDevices("c password=false connections=0 seen=true; tablet password=true connections=0 seen=true")

		s.ok(s.bouncer.Accounts.AddUser("bo", "other", false))
		s.logInWith("E", "bo", tablet).run("E<< 464 ...")
		s.ok(s.bouncer.Accounts.SetPassword("al", "new"))
		s.logInWith("F", "al", tablet).run("F<< 464 ...")

		certificate, laptop := strings.Repeat("ab", 32), s.addDevice("laptop")
		s.ok(s.bouncer.Accounts.SetCertificate("al", certificate, true))
		s.ok(s.bouncer.Accounts.SetCertificate("al", certificate, false))
		s.logInWith("G", "al", laptop).run("G<< 464 ...")
	})
}

func TestProofEndsWithItsCredential(t *testing.T) {
	play(t, func(s *scene) {
		proofOf := func(password string) accounts.Proof {
			id, err := s.bouncer.Accounts.Authenticate(accounts.AddressOf(nil), accounts.Credentials{Name: "al", Password: password})
			s.ok(err)
			return id.Proof
		}
		user, device := proofOf("pass:word"), proofOf(s.addDevice("phone"))
		if !s.bouncer.Accounts.StillValid("al", user) || !s.bouncer.Accounts.StillValid("al", device) || user.ByDevice() || !device.ByDevice() {
			t.Fatalf("the proofs are %+v and %+v", user, device)
		}
		_, err := s.bouncer.Accounts.Devices.Remove("al", "phone")
		s.ok(err)
		s.addDevice("phone")
		s.ok(s.bouncer.Accounts.SetPassword("al", "new"))
		if s.bouncer.Accounts.StillValid("al", user) || s.bouncer.Accounts.StillValid("al", device) {
			t.Error("a proof has outlived its credential")
		}
	})
}
