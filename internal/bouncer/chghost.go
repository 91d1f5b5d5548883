package bouncer

import (
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// imitateRejoin shows a change of host to the devices that lack chghost, as the
// specification advises. One that lags is left out, since it may not know the person yet.
func (n *network) imitateRejoin(m *engine.Message) {
	person := n.core.State().Person(m.Nick())
	if person == nil || person == n.core.State().Self() {
		return
	}
	shown := slices.DeleteFunc(slices.Collect(person.Channels()), func(c *ircstate.Channel) bool { return n.prefers(c.Name(), storage.Detached) })
	for _, d := range n.devices {
		if d.caps.has(capChghost) || d.lagging || len(shown) == 0 {
			continue
		}
		d.send(wire.From(m.Source, "QUIT", "Changing host"))
		for _, channel := range shown {
			d.send(d.joinOf(person, channel.Name()))
			member, _ := channel.Member(person)
			d.sendRanks(channel, member)
		}
		if person.Away() && d.caps.has(capAwayNotify) {
			d.send(wire.From(person.Mask(), "AWAY", "Away")) // the state holds no reason
		}
	}
}

func (d *device) sendRanks(channel *ircstate.Channel, member ircstate.Member) {
	if member.Prefixes == "" {
		return
	}
	support := d.network.core.State().ISupport()
	modes := strings.Map(func(prefix rune) rune { return rune(support.PrefixMode(byte(prefix))) }, member.Prefixes)
	nicks := slices.Repeat([]string{member.Name()}, len(modes))
	d.send(wire.From(serverName, "MODE", append([]string{channel.Name(), "+" + modes}, nicks...)...))
}
