package network

import (
	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

const (
	// clockJitter is how far the clocks of a network's servers are expected to disagree.
	clockJitter storage.Millis = 5000
	day         storage.Millis = 24 * 60 * 60_000
	// earliestTime is the start of 1988, before there was IRC. An earlier stamp comes from a clock that was never set.
	earliestTime storage.Millis = 567_993_600_000
)

// A timeline gives each live record its time. History is sorted by time, and
// clients fetch by time, so within a buffer a later arrival must not get an earlier one.
//
// A record keeps the time that the server claims for it if that is plausible
// and in order. Otherwise, as when it claims none, it gets our estimate of the
// server's clock. So a server that is merely fast or slow keeps all its times,
// and backfill, which goes by them, still fits in.
type timeline struct {
	// offset is how far the server's clock is ahead of ours.
	offset storage.Millis
	// measured is set once the present connection has shown the server's clock.
	measured bool
	// lower is a lower offset that each message has shown since lowerSince, unless that is zero.
	lower, lowerSince storage.Millis
	// lastArrival is when, by our clock, a record was last given a time.
	lastArrival storage.Millis
}

func (t *timeline) disconnected() { t.measured = false }

// serverNow estimates the server's clock.
func (t *timeline) serverNow(now storage.Millis) storage.Millis { return now + t.offset }

// latest returns the latest time that is plausible.
func (t *timeline) latest(now storage.Millis) storage.Millis {
	return max(now, t.serverNow(now)) + clockJitter
}

// claimOf returns the time that the server gives a message, if it gives a usable one.
func claimOf(m *engine.Message) (claim storage.Millis, ok bool) {
	claim = storage.At(m.Time)
	return claim, m.HasTag("time") && claim >= earliestTime
}

// timeOf returns the time of a live message, before it is put in order.
func (t *timeline) timeOf(m *engine.Message, now storage.Millis) storage.Millis {
	claim, ok := claimOf(m)
	switch {
	case !ok:
		return t.serverNow(now)
	case !t.measured, m.Own && (m.Command == "JOIN" || m.Request != 0):
		// Our own server has just stamped it. Anything else may be old, or from any server of the network.
		t.offset, t.measured = claim-now, true
	case claim > t.latest(now):
		return t.serverNow(now)
	case claim > t.serverNow(now):
		t.offset = claim - now // the last measurement was delayed on its way
	}
	t.followLowerClock(claim-now, now)
	return claim
}

// followLowerClock lowers the offset once messages have agreed on a lower one for a while, as they
// do when either clock is set. A backlog does not count, since it arrives all at once.
func (t *timeline) followLowerClock(offset, now storage.Millis) {
	const agreeFor storage.Millis = 2000
	switch {
	case offset >= t.offset-clockJitter:
		t.lowerSince = 0
	case t.lowerSince == 0 || max(offset-t.lower, t.lower-offset) > clockJitter:
		t.lower, t.lowerSince = offset, now
	case now-t.lowerSince >= agreeFor:
		t.offset, t.lowerSince = offset, 0
	}
}

// after returns at, or else a time that sorts after previous, the latest in the record's buffers.
func (t *timeline) after(previous, at, now storage.Millis) storage.Millis {
	// A client that has seen one time asks only for later ones. Records that arrive
	// together may share a time, or a flood would run ahead of the clock.
	earliest := previous
	if now != t.lastArrival {
		earliest++
	}
	t.lastArrival = now
	switch {
	case at >= earliest:
		return at
	case previous > t.latest(now)+day:
		return at // a record from the far future must not drag all others after it
	case at >= previous-clockJitter:
		return earliest
	default:
		return max(earliest, t.serverNow(now))
	}
}

// place sets the time of a record that is news, and is about to be stored.
func (t *timeline) place(n Locked, r *storage.Record, from origin) {
	now := storage.At(n.Core.Now())
	switch {
	case from.live != nil:
		r.Time = t.timeOf(from.live, now)
	case from.composed && r.Time == now:
		r.Time = t.serverNow(now)
	default:
		return // it belongs to an earlier time
	}
	var previous storage.Millis
	for _, name := range from.buffers {
		if b := n.Network.History.Buffer(name); b != nil {
			newest, _ := b.Times()
			previous = max(previous, newest)
		}
	}
	if len(from.buffers) > 0 {
		r.Time = t.after(previous, r.Time, now)
	}
}
