package bouncer

import (
	"cmp"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// defaultModes stands for the upstream's lists of modes in 004 while it has given none.
var defaultModes = []string{"iow", "beIiklmnopstv"}

// attach brings a device that has just registered up to the present. It costs
// the upstream nothing.
func (n *network) attach(d *device) {
	if n.closed {
		d.close("The network was changed or removed")
		return
	}
	n.devices = append(n.devices, d)
	n.lastAsker++
	d.nick, d.viewer = n.core.Nick(), n.lastAsker
	d.welcome(n.core.Server(), n.tokens)
	d.offer(n.offered)

	r, state := d.unasked(), n.core.State()
	d.watchNetworks(r)
	if modes := state.UserModes(); modes != "+" && n.core.Ready() {
		d.send(d.numeric(irc.RPL_UMODEIS, modes))
	}
	if d.away == "" && n.chosenAway() != "" {
		d.send(d.awayReply(true))
	}
	n.updateAway()
	if n.core.Ready() {
		for _, channel := range state.Channels() {
			d.showChannel(channel.Name())
		}
	} else {
		for _, channel := range n.core.Channels() { // they stay readable
			d.showChannel(channel.Name)
		}
	}
	d.wantSubscribedKeys()
	d.pushProfiles(r, n.everyone(), d.subscriptions)
	d.pushPreferences(r, d.subscriptions)
	d.expectStaleJoins()
	d.startStream()
}

// showChannel tells d that we are in a channel, unless that is detached.
func (d *device) showChannel(name string) {
	n := d.network
	if n.prefers(name, storage.Detached) {
		return
	}
	d.send(d.joinOf(n.core.State().Self(), name))
	if channel := d.joined(name); channel != nil {
		d.describeChannel(d.unasked(), channel)
	} else if !n.core.Ready() {
		d.sendMarker(name)
		if d.takesNames() {
			d.send(d.numeric(irc.RPL_ENDOFNAMES, name, "End of NAMES list"))
		}
	}
}

func (d *device) takesNames() bool { return d.caps&(capNoNames|capNoNamesDraft|capNoNamesSoju) == 0 }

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
	motd := "Use /motd to read the network's message of the day"
	if n := d.network; n != nil && !n.core.Ready() { // its channels are about to look joined
		motd = n.name + " is not connected; see /msg " + botNick + " status"
	}
	d.send(d.numeric(irc.ERR_NOMOTD, motd))
}

// joinOf returns a JOIN as d takes it. We ourselves have no mask while the network is down.
func (d *device) joinOf(p *ircstate.Person, channel string) ircmsg.Message {
	join := wire.From(cmp.Or(p.Mask(), d.nick), "JOIN", channel)
	if d.caps.has(capExtendedJoin) {
		account, _ := p.Account()
		realname, _ := p.Realname()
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
	if d.takesNames() {
		sendNames(r, channel)
	}
}

func (n *network) synced(e engine.Synced) {
	name := e.Channel
	n.clearCondition(joinCondition, e.Wanted, "Joined "+name)
	if channel := n.core.State().Channel(name); channel != nil {
		for _, d := range n.devices {
			switch {
			case n.prefers(name, storage.Detached):
			case !d.lagging:
				d.describeChannel(d.unasked(), channel)
			case !slices.Contains(d.owed, name):
				d.owed = append(d.owed, name) // it may not have been sent the JOIN yet
			}
		}
		n.backfillChannel(channel.Name())
	}
}
