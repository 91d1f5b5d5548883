package device

import (
	"slices"
	"strings"

	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// imitateRejoin shows a change of host to a device that lacks chghost, as the
// specification advises. One that lags is left out, since it may not know the person yet.
func imitateRejoin(n network.Locked, d *device, e network.HostChanged) {
	person := n.Core.State().Person(e.Nick)
	if d.caps.has(capChghost) || d.stream.lagging || person == nil || person == n.Core.State().Self() {
		return
	}
	shown := slices.DeleteFunc(slices.Collect(person.Channels()), func(c *ircstate.Channel) bool { return n.Preferences.Has(c.Name(), storage.Detached) })
	if len(shown) == 0 {
		return
	}
	d.out.send(wire.From(e.OldMask, "QUIT", "Changing host"))
	for _, channel := range shown {
		d.out.send(joinOf(d, person, channel.Name()))
		member, _ := channel.Member(person)
		sendRanks(n, d, channel, member)
	}
	if person.Away() && d.caps.has(capAwayNotify) {
		d.out.send(wire.From(person.Mask(), "AWAY", "Away")) // the state holds no reason
	}
}

func sendRanks(n network.Locked, d *device, channel *ircstate.Channel, member ircstate.Member) {
	if member.Prefixes == "" {
		return
	}
	support := n.Core.State().ISupport()
	modes := strings.Map(func(prefix rune) rune { return rune(support.PrefixMode(byte(prefix))) }, member.Prefixes)
	nicks := slices.Repeat([]string{member.Name()}, len(modes))
	d.out.send(wire.From(network.ServerName, "MODE", append([]string{channel.Name(), "+" + modes}, nicks...)...))
}
