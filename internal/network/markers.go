package network

import (
	"strings"
	"time"

	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// Markers holds the time up to which the user has read each buffer, on any device.
type Markers struct {
	network *Network
	byKey   map[string]storage.Millis
}

// key returns the one spelling under which a buffer's marker is kept.
func (ms *Markers) key(name string) string {
	if b := ms.network.History.Buffer(name); b != nil {
		name = b.Name()
	}
	return ircstate.ASCII.Fold(name)
}

// Get returns a buffer's marker.
func (ms *Markers) Get(buffer string) (read storage.Millis, ok bool) {
	read, ok = ms.byKey[ms.key(buffer)]
	return read, ok
}

// Advance moves a marker forward, and reports whether it has.
func (ms *Markers) Advance(buffer string, read storage.Millis, now time.Time) bool {
	// A marker never goes back, so one from a wrong clock would hide all that is to come.
	_, newest := ms.network.History.Head()
	key, read := ms.key(buffer), min(read, max(newest, storage.At(now)))
	if old, known := ms.byKey[key]; read <= old || !known && len(ms.byKey) >= storage.MaxBuffers {
		return false
	}
	ms.byKey[strings.Clone(key)] = read
	ms.network.Tables.QueueReadMarker(key, read)
	return true
}

// isAtEnd reports whether a buffer has no message after its marker.
func (ms *Markers) isAtEnd(buffer string) bool {
	b := ms.network.History.Buffer(buffer)
	if b == nil {
		return true
	}
	read, _ := ms.Get(buffer)
	_, lastChat := b.Times()
	return lastChat <= read
}

// forget deletes a buffer's marker.
func (ms *Markers) forget(buffer string) {
	if _, known := ms.Get(buffer); known {
		delete(ms.byKey, ms.key(buffer))
		ms.network.Tables.QueueReadMarkerRemoval(ms.key(buffer))
	}
}
