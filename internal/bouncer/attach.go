package bouncer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
	"example.com/sluice/ircstate"
)

// defaultModes stands for the upstream's lists of modes in 004 while it has given none.
var defaultModes = []string{"iow", "beIiklmnopstv"}

// attach brings a device that has just registered up to the present. It costs
// the upstream nothing.
func (n *network) attach(d *device) {
	if n.closed {
		d.close("The network was removed")
		return
	}
	n.devices = append(n.devices, d)
	n.lastAsker++
	d.nick, d.viewer = n.core.Nick(), n.lastAsker
	d.welcome(n.core.Server(), n.tokens)
	d.offer(n.offered)

	state := n.core.State()
	defer d.startStream()
	if fault := n.bouncer.diskNotice(); fault != "" {
		d.send(d.notice(fault))
	}
	if !n.core.Ready() {
		// The channels stay readable.
		for _, channel := range n.core.Wanted() {
			d.send(d.selfJoin(state.Self(), channel.Name))
			d.sendMarker(channel.Name)
			d.send(d.numeric(irc.RPL_ENDOFNAMES, channel.Name, "End of NAMES list"))
		}
		d.send(d.notice(n.faultNotice()))
		return
	}
	if modes := state.UserModes(); modes != "+" {
		d.send(d.numeric(irc.RPL_UMODEIS, modes))
	}
	if state.Self().Away() {
		d.send(d.numeric(irc.RPL_NOWAWAY, "You have been marked as being away"))
	}
	r := d.unasked()
	for _, channel := range state.Channels() {
		d.send(d.selfJoin(state.Self(), channel.Name()))
		if channel.Synced() {
			d.describeChannel(r, channel)
		}
	}
	d.pushProfiles(r, n.everyone(), d.subscriptions)
	for _, key := range slices.Sorted(maps.Keys(n.refusals)) {
		d.send(d.notice(n.refusals[key]))
	}
}

// welcome sends the registration burst.
func (d *device) welcome(upstream engine.Server, tokens []string) {
	version := "sluice-" + d.bouncer.version
	modes := upstream.Modes
	if len(modes) == 0 {
		modes = defaultModes
	}
	d.send(d.numeric(irc.RPL_WELCOME, "Welcome to Sluice, "+d.nick))
	d.send(d.numeric(irc.RPL_YOURHOST, "Your host is "+serverName+", running version "+version))
	d.send(d.numeric(irc.RPL_CREATED, "This bouncer stays connected while you are away"))
	d.send(d.numeric(irc.RPL_MYINFO, append([]string{serverName, version}, modes...)...))
	d.sendTokens(tokens)
	d.sendOwnProfile()
	d.send(d.numeric(irc.ERR_NOMOTD, "Use /motd to read the network's message of the day"))
}

func (d *device) selfJoin(self *ircstate.Person, channel string) ircmsg.Message {
	join := wire.From(cmp.Or(self.Mask(), d.nick), "JOIN", channel)
	if d.caps.has(capExtendedJoin) {
		account, _ := self.Account()
		realname, _ := self.Realname()
		join.Params = append(join.Params, wire.Word(account), realname)
	}
	return join
}

// describeChannel sends what follows a JOIN.
func (d *device) describeChannel(r *reply, channel *ircstate.Channel) {
	d.sendMarker(channel.Name())
	if channel.Topic().Text != "" {
		sendTopic(r, channel)
	}
	sendNames(r, channel)
}

func (n *network) synced(name string) {
	delete(n.refusals, n.core.State().Fold(name))
	if channel := n.core.State().Channel(name); channel != nil {
		for _, d := range n.devices {
			if !d.lagging {
				d.describeChannel(d.unasked(), channel)
			} else if !slices.Contains(d.owed, name) {
				d.owed = append(d.owed, name) // it may not have been sent the JOIN yet
			}
		}
		n.backfillChannel(channel.Name())
	}
}
