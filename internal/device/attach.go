package device

import (
	"cmp"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// defaultModes stands for the upstream's lists of modes in 004 while it has given none.
var defaultModes = []string{"iow", "beIiklmnopstv"}

// attach brings a device that has just registered up to the present, without
// asking the upstream anything. away is the reason that it gave while registering.
func attach(n network.Locked, d *device, away string) {
	if !n.Receivers.Attach(d) {
		d.Close("The network was changed or removed")
		return
	}
	d.nick, d.profiles.viewer = n.Core.Nick(), n.Requests.NewAsker()
	welcome(n, d, n.Core.Server(), tokensOf(n.Network.ID, n.Features))
	offer(n, d, offeredOn(n.Features))
	r, state := d.unsolicited(), n.Core.State()
	watchNetworks(r)
	if modes := state.UserModes(); modes != "+" && n.Core.Ready() {
		r.numeric(irc.RPL_UMODEIS, modes)
	}
	tracker, owner := n.Presence()
	tracker.Add(owner, d, d.stream.name, away)
	if n.Core.Ready() {
		for _, channel := range state.Channels() {
			showChannel(n, d, channel.Name())
		}
	} else {
		for _, channel := range n.Core.Channels() { // so that their history can be read
			showChannel(n, d, channel.Name)
		}
	}
	d.profiles.requestKeys(n)
	pushProfiles(n, r, everyone(n), d.profiles.keys)
	pushPreferences(n, r, d.profiles.keys)
	d.staleJoins.expect(n, d.stream.positionName())
	d.stream.start(n)
	d.attachedTo.Store(n.Network)
}

// detach withdraws all that a device has asked of its network.
func detach(n network.Locked, d *device) {
	d.profiles.withdraw(n)
	d.departure.setSilent(d, false)
	d.stream.acks.cancelTimer()
	n.Core.Unmonitor(d.monitored.nicks...)
	tracker, owner := n.Presence()
	tracker.Remove(owner, d)
	n.Receivers.Detach(n, d)
}

// welcome sends the registration burst.
func welcome(n network.Locked, d *device, upstream engine.Server, tokens []string) {
	version := "sluice-" + d.server.Version
	modes := upstream.Modes
	if len(modes) == 0 {
		modes = defaultModes
	}
	d.out.send(d.numeric(irc.RPL_WELCOME, "Welcome to Sluice, "+d.nick))
	d.out.send(d.numeric(irc.RPL_YOURHOST, "Your host is "+network.ServerName+", running version "+version))
	d.out.send(d.numeric(irc.RPL_CREATED, "This bouncer stays connected while you are away"))
	d.out.send(d.numeric(irc.RPL_MYINFO, append([]string{network.ServerName, version}, modes...)...))
	sendTokens(n, d, append(vapidToken(d), d.server.withFilehost(tokens)...))
	sendOwnProfile(n, d)
	motd := "Use /motd to read the network's message of the day"
	if n.Exists() && !n.Core.Ready() { // the JOINs that follow would suggest that it is
		motd = n.Network.Name + " is not connected; see /msg " + network.BotNick + " status"
	}
	d.out.send(d.numeric(irc.ERR_NOMOTD, motd))
}

// showChannel tells d that we are in a channel, unless that is detached.
func showChannel(n network.Locked, d *device, name string) {
	if n.Preferences.Has(name, storage.Detached) {
		return
	}
	d.out.send(joinOf(d, n.Core.State().Self(), name))
	if channel := joined(n, name); channel != nil {
		describeChannel(n, d.unsolicited(), channel)
	} else if !n.Core.Ready() {
		sendMarker(n, d, name)
		if d.caps.takesNames() {
			d.out.send(d.numeric(irc.RPL_ENDOFNAMES, name, "End of NAMES list"))
		}
	}
}

// joinOf returns a JOIN as d takes it. We ourselves have no mask while the network is down.
func joinOf(d *device, p *ircstate.Person, channel string) ircmsg.Message {
	join := wire.From(cmp.Or(p.Mask(), d.nick), "JOIN", channel)
	if d.caps.has(capExtendedJoin) {
		account, _ := p.Account()
		realname, _ := p.Realname()
		join.Params = append(join.Params, wire.Word(account), realname)
	}
	return join
}

// describeChannel sends what follows a JOIN.
func describeChannel(n network.Locked, r *reply, channel *ircstate.Channel) {
	d := r.device
	sendMarker(n, d, channel.Name())
	if channel.Topic().Text != "" {
		sendTopic(r, channel)
	}
	if d.caps.takesNames() {
		sendNames(r, channel)
	}
}

// sendPart tells d that we have left a channel, where the server has not.
func sendPart(n network.Locked, r *reply, channel, reason string) {
	r.send(wire.From(cmp.Or(n.Core.State().Self().Mask(), r.device.nick), "PART", channel, reason))
}
