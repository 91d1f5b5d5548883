package device

import (
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

const (
	// A device that lags is read a page of arrivals at a time. Each page decompresses a block of every
	// buffer in it, so a long page is faster, but the device holds it until the client has taken it all.
	firstCatchUpPage = 256
	maxCatchUpPage   = 2048
	catchUpPageBytes = 1 << 20
	// feedBytes is how much of history is queued for a device at a time.
	feedBytes = 128 << 10
)

// catchUp feeds the device all that arrives, in order, at its own pace, until it can be live again.
func (s *stream) catchUp() {
	d := s.device
	for width := storage.Seq(firstCatchUpPage); s.awaitBudget(); {
		var span storage.Span
		d.do(func(n network.Locked) {
			if !s.goLive(n) {
				head, _ := n.Network.History.Head()
				span = storage.Span{After: s.cursor.Seq, Through: min(head, s.cursor.Seq+width)}
			}
		})
		if span.After == span.Through {
			return
		}
		records, err := d.network.History.Arrivals(span)
		if err != nil {
			s.fail(err)
			return
		}
		width = pageWidth(records)
		if !feed(d, records, s.awaitBudget, s.sendMissed) {
			return
		}
		d.do(func(network.Locked) { s.cursor.Seq = span.Through })
	}
}

// pageWidth returns how many records like those of the last page fit in catchUpPageBytes, up to maxCatchUpPage.
func pageWidth(last []storage.Record) storage.Seq {
	size := 1
	for i := range last {
		size += last[i].Size()
	}
	return storage.Seq(min((len(last)+1)*catchUpPageBytes/size+1, maxCatchUpPage))
}

func (s *stream) sendMissed(n network.Locked, r *storage.Record) {
	n.Unmask(r)
	switch {
	case s.skipped[r.Seq] || !isShown(r):
	case r.Backfilled:
		s.device.unsolicited().sendOld(n, r)
	default:
		s.device.unsolicited().sendRecord(n, r)
	}
	delete(s.skipped, r.Seq)
	s.advance(n, r)
}

// goLive makes the device live again if it lacks nothing, and reports whether it did.
func (s *stream) goLive(n network.Locked) bool {
	if head, _ := n.Network.History.Head(); s.cursor.Seq != head {
		return false
	}
	for _, name := range s.undescribed {
		if channel := joined(n, name); channel != nil {
			describeChannel(n, s.device.unsolicited(), channel)
		}
	}
	s.lagging, s.skipped, s.undescribed = false, nil, nil
	s.device.departure.askIfLive(n, s.device)
	return true
}

// feed calls send with each record, taking the lock for a few at a time and
// calling await before that. It reports false if await does.
func feed(d *device, records []storage.Record, await func() bool, send func(network.Locked, *storage.Record)) bool {
	for len(records) > 0 {
		if !await() {
			return false
		}
		d.do(func(n network.Locked) {
			for start := d.out.sent; len(records) > 0 && d.out.sent-start < feedBytes; records = records[1:] {
				send(n, &records[0])
			}
		})
	}
	return true
}

// awaitDrain waits until the client has taken most of what is queued, and reports false if it has gone.
func (o *output) awaitDrain() bool { return o.writer.Drain(feedBytes) }

// awaitBudget also waits until it has acknowledged enough, so the goroutine that reads the device must not call it.
func (s *stream) awaitBudget() bool {
	for d := s.device; d.out.awaitDrain(); {
		room := false
		d.do(func(n network.Locked) {
			room = d.out.sent-s.acks.acked < liveBudget-2*feedBytes
			if !room && len(s.acks.pending) == 0 {
				s.requestAck(n)
			}
		})
		if room {
			return true
		}
		select {
		case <-s.acks.answered:
		case <-s.gone:
			return false
		}
	}
	return false
}

// fail ends a connection whose history cannot be read. Its position stays, so it misses nothing.
func (s *stream) fail(err error) {
	s.device.out.log().Error("cannot read history", "err", err)
	s.device.Close("Cannot read your history; see the bouncer's log")
}
