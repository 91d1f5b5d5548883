package bouncer

import (
	"iter"
	"maps"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// relay passes a message from the upstream to the devices that it is for, by
// way of history. A reply goes to the device that asked; what happens on the
// network goes to all.
func (n *network) relay(m *engine.Message) {
	waiting := n.pending[m.Request]
	if m.Request != 0 && len(waiting) == 0 && (n.sending[m.Request] == nil || !m.Own) {
		return // it answers a request of the bouncer's own
	}
	if m.Parts != nil {
		for part := range partsOf(m) {
			n.relay(part)
		}
		return
	}
	if m.Command == "NICK" && m.Own && !m.Historical {
		defer n.followNick()
	}
	record := recordOf(m)
	var asker *pending
	if len(waiting) > 0 {
		asker = waiting[0]
	}
	switch {
	case asker != nil && asker.isPrivate(m):
		asker.answer(m, &record)
	case n.core.State().Self().Name() == "":
		// What precedes the welcome is the same on every connection.
	case n.mayBeKnown(m, &record):
		n.sift(m)
	case isCTCPRequest(m):
		n.takeCTCP(m, &record, asker)
	default:
		if !n.core.Ready() && m.Command != "NICK" {
			n.renameDevices()
		}
		n.publish(m, &record, asker)
	}
}

// publish records a live message and sends it to every device.
func (n *network) publish(m *engine.Message, record *storage.Record, asker *pending) {
	var except *device
	if asker != nil {
		except = asker.reply.device
		if asker.isEcho(m) {
			record.Sent, record.Origin = true, except.positionName()
		}
	} else if o := n.sending[m.Request]; o != nil {
		record.Sent, record.Origin = true, o.Device
	}
	if !n.record(m, record) {
		return
	}
	if asker != nil {
		asker.answer(m, record)
		except.passOver(record)
	}
	n.broadcast(record, except)
	if m.Command == "CHGHOST" && !m.Historical {
		n.imitateRejoin(m)
	}
	n.noteAttention(m, record)
}

func (n *network) broadcast(record *storage.Record, except *device) {
	// Devices with the same capabilities share one rendering.
	var rendered *device
	stranger := n.strangerOf(record)
	for _, d := range n.devices {
		if except == nil && d.hasSent(record) {
			d.passOver(record)
			continue
		}
		if d == except || d.lagging && (record.Seq != 0 || record.Kind == storage.Reaction) {
			continue
		}
		if stranger != "" && (!d.caps.has(capExtendedMonitor) || d.monitoredAt(stranger) < 0) {
			continue
		}
		if record.Detached {
			d.advance(record)
			continue
		}
		if rendered == nil || d.caps != rendered.caps {
			d.scratch, rendered = d.render(d.scratch[:0], record), d
		}
		d.deliver(record, rendered.scratch)
	}
}

// partsOf yields a message, or the lines of a multiline one. Only the first
// keeps the tags of the whole; the others get ids that derive from its id.
func partsOf(whole *engine.Message) iter.Seq[*engine.Message] {
	return func(yield func(*engine.Message) bool) {
		if whole.Parts == nil {
			yield(whole)
			return
		}
		tags, count := whole.AllTags(), 0
		for _, part := range whole.Parts {
			if part.Text == "" {
				continue
			}
			m := *whole
			m.Message, m.Parts = ircmsg.MakeMessage(tags, whole.Source, whole.Command, whole.Params[0], part.Text), nil
			if !yield(&m) {
				return
			}
			maps.DeleteFunc(tags, func(name, _ string) bool { return name != "account" })
			count++
			if id := wire.Tag(&whole.Message, "msgid"); id != "" {
				tags["msgid"] = partID(id, count)
			}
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
	if n.core.Ready() {
		n.noteNick()
	}
}
