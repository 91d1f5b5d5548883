package storage

import "encoding/binary"

// A Position is how far a device has acknowledged its network's log.
type Position struct {
	Seq Seq
	// Newest is the latest time of any record up to Seq.
	Newest Millis
}

// Positions returns the positions in a network, by device.
func (s *Store) Positions(id NetworkID) (map[string]Position, error) {
	positions := map[string]Position{}
	return positions, s.scan(id, positionsTable, func(key string, d *decoder) {
		positions[key[1:]] = Position{Seq(d.uint()), Millis(d.int())}
	})
}

// QueuePosition sets the position of a device, or deletes it if p is zero.
func (s *Store) QueuePosition(id NetworkID, device string, p Position) {
	var value []byte
	if p != (Position{}) {
		value = binary.AppendVarint(appendUints(nil, uint64(p.Seq)), int64(p.Newest))
	}
	s.backlog.queue(row{id, positionsTable, "@" + device}, value) // a key cannot be empty, and a device's name can
}

// UnseenParts returns, by device, the channels that were left while it was absent.
func (s *Store) UnseenParts(id NetworkID) (map[string][]string, error) {
	parts := map[string][]string{}
	return parts, s.scan(id, unseenPartsTable, func(key string, d *decoder) {
		for d.more() {
			parts[key[1:]] = append(parts[key[1:]], d.string())
		}
	})
}

// QueueUnseenParts sets those channels for a device.
func (s *Store) QueueUnseenParts(id NetworkID, device string, channels []string) {
	s.backlog.queue(row{id, unseenPartsTable, "@" + device}, appendStrings(nil, channels...))
}

// ReadMarkers returns the time up to which the user has read each buffer of a network.
func (s *Store) ReadMarkers(id NetworkID) (map[string]Millis, error) {
	return s.times(id, markersTable)
}

// QueueReadMarker sets the read marker of a buffer.
func (s *Store) QueueReadMarker(id NetworkID, buffer string, read Millis) {
	s.backlog.queue(row{id, markersTable, buffer}, binary.AppendVarint(nil, int64(read)))
}

// QueueReadMarkerRemoval deletes the read marker of a buffer.
func (s *Store) QueueReadMarkerRemoval(id NetworkID, buffer string) {
	s.backlog.queue(row{id, markersTable, buffer}, nil)
}

// Gaps returns the time from which each buffer of a network may lack messages.
func (s *Store) Gaps(id NetworkID) (map[string]Millis, error) { return s.times(id, gapsTable) }

// QueueGap opens the gap of a buffer, or moves its start.
func (s *Store) QueueGap(id NetworkID, buffer string, from Millis) {
	s.backlog.queue(row{id, gapsTable, buffer}, binary.AppendVarint(nil, int64(from)))
}

// QueueGapClosed closes the gap of a buffer.
func (s *Store) QueueGapClosed(id NetworkID, buffer string) {
	s.backlog.queue(row{id, gapsTable, buffer}, nil)
}

func (s *Store) times(id NetworkID, t table) (map[string]Millis, error) {
	times := map[string]Millis{}
	return times, s.scan(id, t, func(key string, d *decoder) { times[key] = Millis(d.int()) })
}
