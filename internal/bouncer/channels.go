package bouncer

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// joined returns the named channel if the state can answer for it.
func (d *device) joined(name string) *ircstate.Channel {
	if channel := d.network.core.State().Channel(name); channel != nil && channel.Synced() {
		return channel
	}
	return nil
}

// handleJoin passes on only the channels that we are neither in nor joining: clients repeat
// their whole list on every connection.
func (d *device) handleJoin(r *reply, m *ircmsg.Message) {
	core := d.network.core
	channels := slices.DeleteFunc(wire.ParseJoin(m.Params), func(c engine.Channel) bool {
		if d.refuseStaleJoin(r, c.Name) {
			return true
		}
		d.network.reattach(c.Name)
		return core.Settled(c.Name) || c.Key == "" && core.Joining(c.Name)
	})
	switch {
	case len(channels) == 0:
	case core.Ready():
		join := wire.JoinCommand(channels)
		d.forward(r, &join)
	default:
		d.postponeJoin(r, channels)
	}
}

// postponeJoin takes a JOIN for a network that is down.
func (d *device) postponeJoin(r *reply, channels []engine.Channel) {
	n := d.network
	for _, c := range channels {
		_, unwanted := n.wantedChannel(c.Name)
		if unwanted == nil && c.Key == "" {
			continue // it may only stand in for a wanted channel, and must stay so
		}
		if err := n.core.Join(c); err != nil {
			r.fail("INVALID_PARAMS", err.Error())
		} else if unwanted != nil {
			r.note("QUEUED", n.name+" is not connected. Sluice joins "+c.Name+" when it is")
		}
	}
}

// handlePart detaches a channel if the reason is "detach", as soju does.
func (d *device) handlePart(r *reply, m *ircmsg.Message) {
	n := d.network
	var joined []string
	for name := range strings.SplitSeq(m.Params[0], ",") {
		var err error
		_, unwanted := n.wantedChannel(name)
		switch {
		case strings.EqualFold(wire.Param(m, 1), "detach"):
			err = n.detachChannel(name)
		case !n.core.Ready(), unwanted == nil && (n.core.State().Channel(name) == nil || n.prefers(name, storage.Detached)):
			err = n.part(name) // no PART from the server will tell the devices
		default:
			joined = append(joined, name)
		}
		if err != nil {
			r.numeric(irc.ERR_NOTONCHANNEL, wire.Word(name), "You're not on that channel")
		}
	}
	if len(joined) > 0 {
		m.Params[0] = strings.Join(joined, ",")
		d.forward(r, m)
	}
}

func (d *device) handleNames(r *reply, m *ircmsg.Message) {
	if channel := d.joined(wire.Param(m, 0)); channel != nil {
		sendNames(r, channel)
	} else {
		d.forward(r, m)
	}
}

func sendNames(r *reply, channel *ircstate.Channel) {
	d := r.device
	// Attaching is mostly this, so each line is built in place.
	line := bytes.TrimSuffix(d.encode(d.numeric(irc.RPL_NAMREPLY, channel.Status(), channel.Name(), "")), []byte("\r\n"))
	head := len(line)
	flush := func() {
		if len(line) > head && head > 0 {
			r.sendLine(append(line[:len(line)-1], "\r\n"...))
		}
		line = line[:head]
	}
	for member := range channel.Members() {
		entry := d.namesEntry(member.Prefixes, member.Mask())
		if len(line)+len(entry)+len("\r\n") > wire.MaxBody {
			flush()
		}
		line = append(append(line, entry...), ' ')
	}
	flush()
	r.numeric(irc.RPL_ENDOFNAMES, channel.Name(), "End of NAMES list")
}

func (d *device) handleTopic(r *reply, m *ircmsg.Message) {
	if channel := d.joined(m.Params[0]); channel != nil && len(m.Params) == 1 {
		sendTopic(r, channel)
	} else {
		d.forward(r, m)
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

func (d *device) handleMode(r *reply, m *ircmsg.Message) {
	core := d.network.core
	channel := d.joined(m.Params[0])
	switch {
	case len(m.Params) == 1 && core.Ready() && core.State().IsSelf(m.Params[0]):
		r.numeric(irc.RPL_UMODEIS, core.State().UserModes())
	case len(m.Params) == 2 && core.Ready() && core.State().IsSelf(m.Params[0]) && d.waiting == 0 && setsNothing(core.State().UserModes(), m.Params[1]):
		// irssi says this on each connection, and a server would not answer.
	case len(m.Params) == 1 && channel != nil:
		d.fromState(r, m, core.Modes(channel), func() { sendModes(r, channel) })
	case len(m.Params) == 2 && channel != nil && asksForList(core.State().ISupport(), m.Params[1]):
		d.forwardQuery(r, m)
	default:
		d.forward(r, m)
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

// fromState answers m from the state: at once if id is zero, and otherwise
// when that request of the engine's has filled the state in.
func (d *device) fromState(r *reply, m *ircmsg.Message, id engine.RequestID, answer func()) {
	p := &pending{reply: r, command: *m}
	switch {
	case id == 0:
		answer()
	case d.waiting >= maxWaiting:
		p.conclude(errTooManyWaiting)
	default:
		p.done = func(err error) {
			switch refusal, refused := errors.AsType[*engine.ReplyError](err); {
			case refused:
				r.numeric(refusal.Reply.Command, refusal.Reply.Params[min(1, len(refusal.Reply.Params)):]...)
			case err != nil:
				p.done = nil
				p.conclude(err)
			default:
				answer()
			}
		}
		d.await(id, p)
	}
}
