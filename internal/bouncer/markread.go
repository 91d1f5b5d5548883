package bouncer

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// markerKey returns the one spelling under which a buffer's read marker is kept.
func (n *network) markerKey(name string) string {
	if b := n.history.Buffer(name); b != nil {
		name = b.Name()
	}
	return ircstate.ASCII.Fold(name)
}

func (n *network) markerOf(name string) ircmsg.Message {
	marker := "*"
	if read, ok := n.markers[n.markerKey(name)]; ok {
		marker = timestamp(read)
	}
	return wire.From(serverName, "MARKREAD", name, marker)
}

func (d *device) sendMarker(name string) {
	if d.caps.has(capReadMarker) {
		d.send(d.network.markerOf(name))
	}
}

func (d *device) handleMarkRead(r *reply, m *ircmsg.Message) {
	n, name := d.network, wire.Param(m, 0)
	a, valid := parseAnchor(wire.Param(m, 1))
	switch {
	case name == "":
		r.refuse("NEED_MORE_PARAMS", "Missing parameters")
		return
	case wire.Word(name) != name, len(m.Params) > 1 && (!valid || a.id != ""):
		r.refuse("INVALID_PARAMS", "Invalid parameters", wire.Last(m))
		return
	}
	// A marker never goes back, so one from a wrong clock would hide all that is to come.
	_, newest := n.history.Head()
	key, read := n.markerKey(name), min(a.time, max(newest, storage.At(n.core.Now())))
	if old, known := n.markers[key]; valid && read > old && (known || len(n.markers) < storage.MaxBuffers) {
		n.markers[strings.Clone(key)] = read
		n.bouncer.store.QueueReadMarker(n.id, key, read)
		for _, other := range n.devices {
			if other != d {
				other.sendMarker(name)
			}
		}
	}
	r.send(n.markerOf(name))
}
