package storage

import "encoding/binary"

// A Position is how far a device has acknowledged its network's log.
type Position struct {
	Seq Seq
	// Newest is the latest time of any record up to Seq.
	Newest Millis
}

// Positions returns the positions in a network, by device.
func (ts Tables) Positions() (map[string]Position, error) {
	positions := map[string]Position{}
	return positions, ts.scan(positionsTable, func(key string, d *decoder) {
		positions[key[1:]] = Position{Seq(d.uint()), Millis(d.int())}
	})
}

// QueuePosition sets the position of a device, or deletes it if p is zero.
func (ts Tables) QueuePosition(device string, p Position) {
	var value []byte
	if p != (Position{}) {
		value = binary.AppendVarint(appendUints(nil, uint64(p.Seq)), int64(p.Newest))
	}
	ts.store.backlog.queue(row{ts.network, positionsTable, "@" + device}, value) // a key cannot be empty, and a device's name can
}

// UnseenParts returns, by device, the channels that were left while it was absent.
func (ts Tables) UnseenParts() (map[string][]string, error) {
	parts := map[string][]string{}
	return parts, ts.scan(unseenPartsTable, func(key string, d *decoder) {
		for d.more() {
			parts[key[1:]] = append(parts[key[1:]], d.string())
		}
	})
}

// QueueUnseenParts sets those channels for a device.
func (ts Tables) QueueUnseenParts(device string, channels []string) {
	ts.store.backlog.queue(row{ts.network, unseenPartsTable, "@" + device}, appendStrings(nil, channels...))
}

// ReadMarkers returns the time up to which the user has read each buffer of a network.
func (ts Tables) ReadMarkers() (map[string]Millis, error) {
	return ts.times(markersTable)
}

// QueueReadMarker sets the read marker of a buffer.
func (ts Tables) QueueReadMarker(buffer string, read Millis) {
	ts.store.backlog.queue(row{ts.network, markersTable, buffer}, binary.AppendVarint(nil, int64(read)))
}

// QueueReadMarkerRemoval deletes the read marker of a buffer.
func (ts Tables) QueueReadMarkerRemoval(buffer string) {
	ts.store.backlog.queue(row{ts.network, markersTable, buffer}, nil)
}

// Gaps returns the time from which each buffer of a network may lack messages.
func (ts Tables) Gaps() (map[string]Millis, error) { return ts.times(gapsTable) }

// QueueGap opens the gap of a buffer, or moves its start.
func (ts Tables) QueueGap(buffer string, from Millis) {
	ts.store.backlog.queue(row{ts.network, gapsTable, buffer}, binary.AppendVarint(nil, int64(from)))
}

// QueueGapClosed closes the gap of a buffer.
func (ts Tables) QueueGapClosed(buffer string) {
	ts.store.backlog.queue(row{ts.network, gapsTable, buffer}, nil)
}

func (ts Tables) times(t table) (map[string]Millis, error) {
	times := map[string]Millis{}
	return times, ts.scan(t, func(key string, d *decoder) { times[key] = Millis(d.int()) })
}
