package rig_test

import (
	"testing"

	"example.com/sluice/tests/rig"
)

// With no Sluice involved, a failure here puts the blame on a server's
// installation or configuration.
func TestServersCarryACrowd(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		software rig.Software
		size     int
	}{
		{rig.InspIRCd, 20}, {rig.NgIRCd, 20}, {rig.Ergo, 20}, {rig.UnrealIRCd, 20}, {rig.Ircu, 20},
		// IRCnet takes ten connections at once, and the others ten messages to a channel.
		{rig.IRCnet, 8}, {rig.Hybrid, 8}, {rig.Solanum, 8},
	} {
		software := test.software
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			server := software.Start(t)
			crowd := server.Crowd(t, test.size, "#crowd")
			bob := server.Connect(t, "bob")
			bob.Join("#crowd")

			for _, puppet := range crowd {
				puppet.Say("#crowd", "hello")
			}
			for _, puppet := range crowd {
				bob.Await(rig.Is("PRIVMSG", "#crowd", "hello").From(puppet.Nick))
			}
			if software.HasMetadata() {
				bob.Send("METADATA p7 LIST")
				bob.Expect(rig.Is("761", rig.Any, "p7", "display-name", rig.Any, "Puppet p7"))
			}
		})
	}
}

func TestServicesTakeALoginByMessage(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		software rig.Software
		login    string
	}{
		{rig.InspIRCd.With(rig.Atheme), "NS IDENTIFY"},
		{rig.Solanum.With(rig.Atheme), "NS IDENTIFY"},
		{rig.Hybrid.With(rig.Anope), "PRIVMSG NickServ :IDENTIFY"},
		{rig.Ircu.With(rig.X), "PRIVMSG x@channels.undernet.org :LOGIN"},
		{rig.Ircu.With(rig.Q), "PRIVMSG Q@CServe.quakenet.org :AUTH"},
	} {
		t.Run(test.software.Name, func(t *testing.T) {
			t.Parallel()
			server := test.software.Start(t)
			server.Register(t, "ally", "battery-staple")
			alice := server.Connect(t, "alice")

			alice.Send("%s ally wrong", test.login)
			alice.Expect(rig.Is("NOTICE").Containing("Invalid password").Or(rig.Is("NOTICE").Containing("Password incorrect")))
			alice.Send("%s ally battery-staple", test.login)
			alice.Expect(rig.Is("NOTICE").Containing("are now"))
			alice.Send("WHOIS alice")
			alice.Expect(rig.Is("330", "alice", "alice", "ally"))
		})
	}
}

func TestAthemeTakesSASL(t *testing.T) {
	t.Parallel()
	for _, software := range []rig.Software{rig.InspIRCd.With(rig.Atheme), rig.Solanum.With(rig.Atheme)} {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			server, identity := software.Start(t), rig.NewIdentity(t)
			server.Register(t, "ally", "battery-staple")
			loggedIn := rig.Is("900", rig.Any, rig.Any, "ally")

			plain := server.DialTLS(t, "plain", identity)
			plain.Register(rig.Login{Nick: "plain", Account: "ally", Password: "battery-staple"})
			plain.Await(loggedIn)
			plain.Send("NS CERT ADD")
			plain.Expect(rig.Is("NOTICE").Containing("Added fingerprint"))

			external := server.DialTLS(t, "external", identity)
			external.Send("CAP REQ sasl")
			external.Send("NICK external")
			external.Send("USER external 0 * :external")
			external.Send("AUTHENTICATE EXTERNAL")
			external.Expect(rig.Is("AUTHENTICATE", "+"))
			external.Send("AUTHENTICATE +")
			external.Expect(loggedIn)
		})
	}
}

func TestProxyRecordsAndCuts(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.InspIRCd.Start(t).Addr)

	for _, nick := range []string{"first", "second"} {
		client := rig.Dial(t, proxy.Addr, nick)
		client.Register(rig.Login{Nick: nick})
		proxy.Up.Expect(rig.Is("NICK", nick))
		proxy.Down.Expect(rig.Is("001", nick))

		proxy.Cut()
		client.AwaitHangup()
		proxy.AwaitHangup()
	}
}
