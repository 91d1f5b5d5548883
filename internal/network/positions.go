package network

import (
	"cmp"
	"maps"
	"slices"

	"example.com/sluice/storage"
)

const (
	// maxPositions bounds the positions in one network. Past it, the one furthest behind is dropped.
	maxPositions = 256
	// maxUnseenParts bounds the channels that are noted for one absent device.
	maxUnseenParts = 100
)

// Positions holds, by position name, what each device has seen.
type Positions struct {
	network *Network
	byName  map[string]storage.Position
	// unseenParts holds the channels that were left or detached while a device was absent.
	unseenParts map[string][]string
}

func (ps *Positions) load(tables storage.Tables) error {
	var positionsErr, partsErr error
	ps.byName, positionsErr = tables.Positions()
	ps.unseenParts, partsErr = tables.UnseenParts()
	return cmp.Or(positionsErr, partsErr)
}

// Get returns how far into history a device has acknowledged.
func (ps *Positions) Get(name string) (at storage.Position, known bool) {
	at, known = ps.byName[name]
	return at, known
}

// Advance moves a position, but never back: two connections may share a name.
// It reports whether another was dropped to make room.
func (ps *Positions) Advance(name string, to storage.Position) (evicted bool) {
	old, known := ps.byName[name]
	if to.Seq <= old.Seq {
		return false
	}
	if evicted = !known && len(ps.byName) >= maxPositions; evicted {
		last := slices.MinFunc(slices.Collect(maps.Keys(ps.byName)), func(a, b string) int {
			return cmp.Compare(ps.byName[a].Seq, ps.byName[b].Seq)
		})
		delete(ps.byName, last)
		ps.TakeUnseenParts(last)
		ps.network.Tables.QueuePosition(last, storage.Position{})
	}
	ps.byName[name] = to
	ps.network.Tables.QueuePosition(name, to)
	return evicted
}

// notePart remembers that a channel was left or detached, for each device that is not among attached.
func (ps *Positions) notePart(channel string, attached []ReceiverStatus) {
	for name := range ps.byName {
		if slices.ContainsFunc(attached, func(r ReceiverStatus) bool { return r.Position == name }) || len(ps.unseenParts[name]) >= maxUnseenParts {
			continue
		}
		if !slices.Contains(ps.unseenParts[name], channel) {
			ps.unseenParts[name] = append(ps.unseenParts[name], channel)
			ps.network.Tables.QueueUnseenParts(name, ps.unseenParts[name])
		}
	}
}

// TakeUnseenParts returns, once, the channels that were left or detached while a device was absent.
func (ps *Positions) TakeUnseenParts(name string) []string {
	channels, found := ps.unseenParts[name]
	if found {
		delete(ps.unseenParts, name)
		ps.network.Tables.QueueUnseenParts(name, nil)
	}
	return channels
}

// AdvancePosition is [Positions.Advance], and reports a position that was dropped to make room.
func (n Locked) AdvancePosition(name string, to storage.Position) {
	if n.Positions.Advance(name, to) {
		n.Notices.countOverflow(n, positionOverflow)
	}
}
