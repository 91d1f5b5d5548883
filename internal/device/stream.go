package device

import (
	"slices"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/work"
	"example.com/sluice/storage"
)

const (
	// liveBudget is how much a device may have queued or unacknowledged. At the
	// bound it leaves the live stream and is fed from history instead. So it
	// does at maxQueued, since history holds a backlog more cheaply than memory.
	liveBudget = 8 << 20
	maxQueued  = 512 << 10

	// unnamedReader is the position name of devices that give no name and fetch their
	// own history, so that they do not use up the playback of those that do not.
	// No device's name has a space.
	unnamedReader = " chathistory"
)

// A stream takes a device through its network's history, in order and once:
// live while the device keeps up, and from the store while it lags.
type stream struct {
	device *device
	name   string
	// cursor is how far history has been queued for the device.
	cursor storage.Position
	acks   deliveryAcks

	// lagging is set while the device is fed from the store.
	lagging bool
	// While it lags, skipped holds the records that it got as replies, and
	// undescribed the channels whose topic and members it has yet to be sent.
	skipped     map[storage.Seq]bool
	undescribed []string
	// feeder runs catchUp. That waits for PONGs, and so cannot be one of the device's jobs.
	feeder work.Queue
	gone   chan struct{} // closed when the device stops being read
}

func (s *stream) positionName() string {
	if s.name == "" && s.device.caps.has(capChathistory) {
		return unnamedReader
	}
	return s.name
}

// deliver sends the line of a live record, unless the device is too far behind.
func (s *stream) deliver(n network.Locked, r *storage.Record, line []byte) {
	out := &s.device.out
	if r.Seq != 0 && (out.sent-s.acks.acked+len(line) > liveBudget || out.writer.Backlog() > maxQueued) {
		// From here only its position is kept, whether or not it ever reads again.
		s.lagging, s.skipped = true, map[storage.Seq]bool{}
		s.feeder.Add(s.catchUp)
		return
	}
	out.sendLine(line)
	s.advance(n, r)
}

// skip moves past a record that the device already has.
func (s *stream) skip(n network.Locked, r *storage.Record) {
	if !s.lagging {
		s.advance(n, r)
	} else if r.Seq != 0 {
		s.skipped[r.Seq] = true
	}
}

func (s *stream) advance(n network.Locked, r *storage.Record) {
	if r.Seq == 0 {
		return
	}
	s.cursor = storage.Position{Seq: r.Seq, Newest: max(s.cursor.Newest, r.Time)}
	switch {
	case s.device.out.sent-s.acks.requested >= ackBytes:
		s.requestAck(n)
	case r.Kind&storage.Messages != 0:
		s.scheduleAck(n)
	}
}

// describe sends the topic and members of a channel that we have joined, once the device has had the JOIN.
func (s *stream) describe(n network.Locked, name string) {
	switch {
	case n.Preferences.Has(name, storage.Detached):
	case !s.lagging:
		describeChannel(n, s.device.unsolicited(), n.Core.State().Channel(name))
	case !slices.Contains(s.undescribed, name):
		s.undescribed = append(s.undescribed, name)
	}
}
