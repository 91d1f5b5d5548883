package bouncer

import (
	"cmp"
	"slices"
	"time"

	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

const (
	// A JOIN within rejoinWindow of attaching comes from the client's memory, not from its user.
	rejoinWindow = 10 * time.Second
	// maxUnseenParts bounds the channels that are noted for one absent device.
	maxUnseenParts = 100
)

// notePart remembers, for each device that is absent, that a channel was left or detached.
func (n *network) notePart(channel string) {
	for name := range n.positions {
		attached := slices.ContainsFunc(n.devices, func(d *device) bool { return d.positionName() == name })
		if !attached && len(n.unseenParts[name]) < maxUnseenParts {
			n.unseenParts[name] = append(n.unseenParts[name], channel)
		}
	}
}

// expectStaleJoins is for a device that has just attached.
func (d *device) expectStaleJoins() {
	n := d.network
	d.unseenParts = n.unseenParts[d.positionName()]
	if d.unseenParts != nil {
		delete(n.unseenParts, d.positionName())
		n.after(rejoinWindow, func() { d.unseenParts = nil })
	}
}

// refuseStaleJoin refuses, once, a JOIN that would undo what the user did while d was absent, and reports whether it has.
func (d *device) refuseStaleJoin(r *reply, name string) bool {
	n, before := d.network, len(d.unseenParts)
	d.unseenParts = slices.DeleteFunc(d.unseenParts, func(other string) bool { return n.core.State().Equal(name, other) })
	if _, unwanted := n.wantedChannel(name); len(d.unseenParts) == before || unwanted == nil && !n.prefers(name, storage.Detached) {
		return false
	}
	r.send(wire.From(cmp.Or(n.core.State().Self().Mask(), d.nick), "PART", name, "Left while this device was away; /join brings it back"))
	return true
}
