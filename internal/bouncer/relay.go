package bouncer

import (
	"slices"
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
	if m.Historical || !n.core.Ready() {
		return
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
