package network

import (
	"slices"
)

// These capabilities are requested from the upstream, beside the engine's own.
const (
	// EventPlaybackCap keeps Ergo from replaying joins and parts as messages from a service.
	EventPlaybackCap = "draft/event-playback"
	RedactionCap     = "draft/message-redaction"
)

// Features is what the upstream supported when it was last connected. It outlives
// the connection, so that a reconnect changes nothing for devices.
type Features struct {
	// ISupport holds the tokens, and is empty before the first connection.
	ISupport []string

	watched []string
	missing uint64 // a bit for each of watched
}

// Lacks reports whether the upstream is known to lack one of [Env.WatchedCaps].
func (f Features) Lacks(capability string) bool {
	i := slices.Index(f.watched, capability)
	return i >= 0 && f.missing&(1<<i) != 0
}

func (f *Features) update(n Locked) {
	old := *f
	f.ISupport, f.missing = n.Core.State().ISupport().Tokens(), 0
	for i, name := range f.watched {
		if !n.Core.HasCap(name) {
			f.missing |= 1 << i
		}
	}
	n.Notify(FeaturesChanged{old})
}
