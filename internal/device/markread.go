package device

import (
	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

func markerOf(n network.Locked, buffer string) ircmsg.Message {
	var marker wire.Reference
	if read, ok := n.Markers.Get(buffer); ok {
		marker.Time = read.Time()
	}
	return wire.From(network.ServerName, "MARKREAD", buffer, marker.String())
}

func sendMarker(n network.Locked, d *device, name string) {
	if d.caps.has(capReadMarker) {
		d.out.send(markerOf(n, name))
	}
}

func handleMarkRead(n network.Locked, r *reply, m *ircmsg.Message) {
	buffer := wire.Param(m, 0)
	switch read, valid := wire.ParseReference(wire.Param(m, 1)); {
	case buffer == "":
		r.refuse("NEED_MORE_PARAMS", "Missing parameters")
	case wire.Word(buffer) != buffer, len(m.Params) > 1 && (!valid || read.ID != ""):
		r.refuse("INVALID_PARAMS", "Invalid parameters", wire.Last(m))
	default:
		if valid && n.Markers.Advance(buffer, storage.At(read.Time), n.Core.Now()) {
			n.Notify(network.MarkerMoved{Buffer: buffer, By: r.device})
		}
		r.send(markerOf(n, buffer))
	}
}
