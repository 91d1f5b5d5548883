package device

import (
	"slices"
	"time"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A JOIN within rejoinWindow of attaching comes from the client's autojoin list, not from its user.
const rejoinWindow = 10 * time.Second

// staleJoins keeps a client's autojoin from undoing what the user left or detached while it was absent.
type staleJoins struct {
	channels []string
}

// expect is for a device that has just attached.
func (s *staleJoins) expect(n network.Locked, positionName string) {
	if s.channels = n.Positions.TakeUnseenParts(positionName); s.channels != nil {
		n.After(rejoinWindow, func(network.Locked) { s.channels = nil })
	}
}

// refuse answers the first JOIN of such a channel with a PART, and reports whether it has.
func (s *staleJoins) refuse(n network.Locked, r *reply, name string) bool {
	before := len(s.channels)
	s.channels = slices.DeleteFunc(s.channels, func(other string) bool { return n.Core.State().Equal(name, other) })
	if _, wanted := n.Core.FindChannel(name); len(s.channels) == before || wanted && !n.Preferences.Has(name, storage.Detached) {
		return false
	}
	sendPart(n, r, name, "Left while this device was away; /join brings it back")
	return true
}
