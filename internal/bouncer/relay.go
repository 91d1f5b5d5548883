package bouncer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
)

// commandCaps gives the capability without which a device is not sent a command.
var commandCaps = map[string]capSet{
	"ACCOUNT": capAccountNotify,
	"AWAY":    capAwayNotify,
	"CHGHOST": capChghost,
	"SETNAME": capSetname,
	"TAGMSG":  capTags,
}

// relay passes a message from the upstream to the devices that it is for. A
// reply goes to the device that asked; what happens on the network goes to all.
func (n *network) relay(m *engine.Message) {
	if m.Parts != nil {
		n.relayParts(m)
		return
	}
	if m.Command == "NICK" && m.Own {
		defer n.followNick()
	}
	var asker *device
	if waiting := n.pending[m.Request]; len(waiting) > 0 {
		asker = waiting[0].reply.device
		if waiting[0].answer(m) {
			return
		}
	}
	if m.Historical || n.core.State().Self().Name() == "" {
		return // what precedes the welcome is the same on every connection
	}
	if !n.core.Ready() && m.Command != "NICK" {
		n.renameDevices()
	}
	// Devices with the same capabilities share one encoding.
	var line []byte
	var lineCaps capSet
	for _, d := range n.devices {
		if d == asker {
			continue
		}
		if line == nil || d.caps != lineCaps {
			adapted, ok := d.adapt(m)
			if !ok {
				continue
			}
			line, _ = wire.Encode(adapted) // it was parsed from a line, so it makes one
			lineCaps = d.caps
		}
		d.release()
		d.out.Queue(line)
	}
}

// relayParts relays a multiline message as its lines. Only the first keeps the
// tags of the whole; the others get ids that derive from its id.
func (n *network) relayParts(whole *engine.Message) {
	tags := whole.AllTags()
	for i, part := range whole.Parts {
		if part.Text == "" {
			continue
		}
		m := *whole
		m.Message, m.Parts = ircmsg.MakeMessage(tags, whole.Source, whole.Command, whole.Params[0], part.Text), nil
		n.relay(&m)
		maps.DeleteFunc(tags, func(name, _ string) bool { return name != "account" })
		if id := wire.Tag(&whole.Message, "msgid"); id != "" {
			tags["msgid"] = id + "." + strconv.Itoa(i+1)
		}
	}
}

func (n *network) renameDevices() {
	for _, d := range n.devices {
		d.rename(n.core.Nick())
	}
}

func (n *network) followNick() {
	for _, d := range n.devices {
		d.nick = n.core.Nick()
	}
}

// adapt returns a copy of m that holds only what d has asked for, if any of it.
func (d *device) adapt(m *engine.Message) (ircmsg.Message, bool) {
	out := wire.From(m.Source, m.Command, m.Params...)
	switch m.Command {
	case "JOIN":
		if !d.caps.has(capExtendedJoin) {
			out.Params = out.Params[:min(len(out.Params), 1)]
		}
	case "INVITE":
		if !d.caps.has(capInviteNotify) && !d.network.core.State().IsSelf(wire.Param(&out, 0)) {
			return out, false
		}
	case irc.RPL_WHOISKEYVALUE:
		if d.dialect() == "" {
			return out, false
		}
	case irc.RPL_NAMREPLY:
		out.Params = d.adaptNames(out.Params)
	default:
		if !d.caps.has(commandCaps[m.Command]) {
			return out, false
		}
	}
	if d.caps&(capTags|capAccountTag) != 0 {
		for name, value := range m.AllTags() {
			if d.takesTag(name) {
				out.SetTag(name, value)
			}
		}
	}
	if d.caps.has(capServerTime) {
		out.SetTag("time", m.Time.UTC().Format(wire.TimeFormat))
	}
	return out, true
}

func (d *device) takesTag(name string) bool {
	switch name {
	case "label", "batch", "time":
		return false // they belong to the upstream connection, or are set apart
	case "account":
		return d.caps.has(capAccountTag)
	default:
		return d.caps.has(capTags)
	}
}

// adaptNames cuts down the upstream's 353 about a channel that we are not in.
func (d *device) adaptNames(params []string) []string {
	if len(params) < 3 {
		return params
	}
	entries := strings.Fields(params[len(params)-1])
	for i, entry := range entries {
		prefixes, mask := d.network.core.State().ISupport().SplitPrefixes(entry)
		entries[i] = d.prefixes(prefixes) + d.nameOf(mask)
	}
	return append(slices.Clone(params[:len(params)-1]), strings.Join(entries, " "))
}

// prefixes returns as many of a member's prefixes as d expects.
func (d *device) prefixes(all string) string {
	if d.caps.has(capMultiPrefix) {
		return all
	}
	return all[:min(len(all), 1)]
}

// nameOf returns as much of a mask as d expects in NAMES.
func (d *device) nameOf(mask string) string {
	if !d.caps.has(capUserhost) {
		mask, _, _ = strings.Cut(mask, "!")
	}
	return mask
}
