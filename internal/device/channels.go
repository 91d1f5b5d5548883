package device

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// joined returns the named channel if we are in it and have its members, and otherwise nil.
func joined(n network.Locked, name string) *ircstate.Channel {
	if channel := n.Core.State().Channel(name); channel != nil && channel.Synced() {
		return channel
	}
	return nil
}

// handleJoin passes on only the channels that we are neither in nor joining: clients repeat
// their whole list on every connection.
func handleJoin(n network.Locked, r *reply, m *ircmsg.Message) {
	core := n.Core
	channels := slices.DeleteFunc(wire.ParseJoin(m.Params), func(c engine.Channel) bool {
		if r.device.staleJoins.refuse(n, r, c.Name) {
			return true
		}
		n.Channels.Reattach(n, c.Name)
		return core.Staying(c.Name) || c.Key == "" && core.Joining(c.Name)
	})
	switch {
	case len(channels) == 0:
	case core.Ready():
		join := wire.JoinCommand(channels)
		forward(n, r, &join)
	default:
		postponeJoin(n, r, channels)
	}
}

// postponeJoin saves the channels of a JOIN, to be joined when the network is connected.
func postponeJoin(n network.Locked, r *reply, channels []engine.Channel) {
	for _, c := range channels {
		_, wanted := n.Core.FindChannel(c.Name)
		if wanted && c.Key == "" {
			continue // we may have been forwarded to it, and joining would make it a wanted channel of its own
		}
		if err := n.Core.Join(c); err != nil {
			r.fail("INVALID_PARAMS", err.Error())
		} else if !wanted {
			r.note("QUEUED", n.Network.Name+" is not connected. Sluice joins "+c.Name+" when it is")
		}
	}
}

// handlePart detaches a channel if the reason is "detach", as soju does.
func handlePart(n network.Locked, r *reply, m *ircmsg.Message) {
	var joined []string
	for name := range strings.SplitSeq(m.Params[0], ",") {
		var err error
		_, wanted := n.Core.FindChannel(name)
		switch {
		case strings.EqualFold(wire.Param(m, 1), "detach"):
			err = n.Channels.Detach(n, name)
		case !n.Core.Ready(), wanted && (n.Core.State().Channel(name) == nil || n.Preferences.Has(name, storage.Detached)):
			err = n.Channels.Part(n, name) // no PART from the server will tell the devices
		default:
			joined = append(joined, name)
		}
		if err != nil {
			r.numeric(irc.ERR_NOTONCHANNEL, wire.Word(name), "You're not on that channel")
		}
	}
	if len(joined) > 0 {
		m.Params[0] = strings.Join(joined, ",")
		forward(n, r, m)
	}
}

func handleNames(n network.Locked, r *reply, m *ircmsg.Message) {
	if channel := joined(n, wire.Param(m, 0)); channel != nil {
		sendNames(r, channel)
	} else {
		forward(n, r, m)
	}
}

func sendNames(r *reply, channel *ircstate.Channel) {
	d := r.device
	// NAMES is most of the cost of attaching, so each line is built in place.
	line := bytes.TrimSuffix(d.out.encode(d.numeric(irc.RPL_NAMREPLY, channel.Status(), channel.Name(), "")), []byte("\r\n"))
	head := len(line)
	flush := func() {
		if len(line) > head && head > 0 {
			r.sendLine(append(line[:len(line)-1], "\r\n"...))
		}
		line = line[:head]
	}
	for member := range channel.Members() {
		entry := d.caps.namesEntry(member.Prefixes, member.Mask())
		if len(line)+len(entry)+len("\r\n") > wire.MaxBody {
			flush()
		}
		line = append(append(line, entry...), ' ')
	}
	flush()
	r.numeric(irc.RPL_ENDOFNAMES, channel.Name(), "End of NAMES list")
}

func handleTopic(n network.Locked, r *reply, m *ircmsg.Message) {
	if channel := joined(n, m.Params[0]); channel != nil && len(m.Params) == 1 {
		sendTopic(r, channel)
	} else {
		forward(n, r, m)
	}
}

func sendTopic(r *reply, channel *ircstate.Channel) {
	topic := channel.Topic()
	if topic.Text == "" {
		r.numeric(irc.RPL_NOTOPIC, channel.Name(), "No topic is set")
		return
	}
	line := r.device.numeric(irc.RPL_TOPIC, channel.Name(), topic.Text)
	line.ForceTrailing()
	r.send(line)
	if !topic.Time.IsZero() {
		r.numeric(wire.RplTopicWhoTime, channel.Name(), cmp.Or(topic.Setter, "*"), strconv.FormatInt(topic.Time.Unix(), 10))
	}
}

func handleMode(n network.Locked, r *reply, m *ircmsg.Message) {
	core := n.Core
	channel := joined(n, m.Params[0])
	switch {
	case len(m.Params) == 1 && core.Ready() && core.State().IsSelf(m.Params[0]):
		r.numeric(irc.RPL_UMODEIS, core.State().UserModes())
	case len(m.Params) == 2 && core.Ready() && core.State().IsSelf(m.Params[0]) && r.device.waiting == 0 && setsNothing(core.State().UserModes(), m.Params[1]):
		// irssi sets modes that we already have on each connection, and a server would not answer that.
	case len(m.Params) == 1 && channel != nil:
		fromState(n, r, m, core.Modes(channel), func(network.Locked) { sendModes(r, channel) })
	case len(m.Params) == 2 && channel != nil && asksForList(core.State().ISupport(), m.Params[1]):
		forwardQuery(n, r, m)
	default:
		forward(n, r, m)
	}
}

func setsNothing(modes, change string) bool {
	return strings.HasPrefix(change, "+") && strings.Trim(change, modes) == ""
}

func asksForList(support *ircstate.ISupport, modes string) bool {
	return !slices.ContainsFunc(support.ParseModes([]string{modes}), func(change ircstate.ModeChange) bool {
		return change.Kind != ircstate.ListMode
	})
}

func sendModes(r *reply, channel *ircstate.Channel) {
	modes, _ := channel.Modes()
	r.numeric(irc.RPL_CHANNELMODEIS, append([]string{channel.Name()}, modes...)...)
	if created := channel.Created(); !created.IsZero() {
		r.numeric(wire.RplCreationTime, channel.Name(), strconv.FormatInt(created.Unix(), 10))
	}
}
