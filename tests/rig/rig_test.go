package rig_test

import (
	"testing"

	"example.com/sluice/tests/rig"
)

// With no Sluice involved, a failure here puts the blame on a server's
// installation or configuration.
func TestServersCarryACrowd(t *testing.T) {
	t.Parallel()
	for _, software := range []rig.Software{rig.InspIRCd, rig.NgIRCd, rig.Ergo, rig.UnrealIRCd} {
		t.Run(software.Name, func(t *testing.T) {
			t.Parallel()
			server := software.Start(t)
			crowd := server.Crowd(t, 20, "#crowd")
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
