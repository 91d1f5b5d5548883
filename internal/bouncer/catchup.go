package bouncer

import (
	"maps"
	"slices"

	"example.com/sluice/storage"
)

const (
	// catchUpPage is how many arrivals are read at a time for a device that lags.
	catchUpPage = 2048
	// feedBytes is how much of history is queued for a device at a time.
	feedBytes = 128 << 10
)

// fallBehind takes the device off the live stream. It then costs a number,
// whether or not it ever reads again.
func (d *device) fallBehind() {
	d.lagging, d.answered = true, map[storage.Seq]bool{}
	d.bouncer.running.Go(d.catchUp)
}

// catchUp feeds the device all that arrives, in order, at its own pace, until
// it can join the live stream again.
func (d *device) catchUp() {
	for d.awaitBudget() {
		var span storage.Span
		d.do(func() { span = d.rejoin() })
		if span.After == span.Through {
			return
		}
		records, err := d.network.history.Arrivals(span)
		if err != nil {
			d.historyFailed(err)
			return
		}
		if !d.feed(records, d.awaitBudget, d.catchUpOn) {
			return
		}
		d.do(func() { d.cursor.Seq = span.Through })
	}
}

func (d *device) catchUpOn(r *storage.Record) {
	if line, ok := d.network.unmasked[r.Seq]; ok {
		r.Line = line
	}
	// A late join or part was never live, and would change the device's present.
	if !d.answered[r.Seq] && !r.Detached && (!r.Backfilled || r.Kind&storage.Messages != 0) {
		d.unasked().sendRecord(r)
	}
	delete(d.answered, r.Seq)
	d.advance(r)
}

// keepUnmasked holds a change of a channel's key for the devices that will get
// it from history, where the key is masked.
func (n *network) keepUnmasked(r *storage.Record) {
	const kept = 64
	if n.unmasked == nil {
		n.unmasked = map[storage.Seq]string{}
	}
	n.unmasked[r.Seq] = r.Line
	if len(n.unmasked) > kept {
		delete(n.unmasked, slices.Min(slices.Collect(maps.Keys(n.unmasked))))
	}
}

// rejoin returns the next arrivals that the device lacks. If there are none, it is live again.
func (d *device) rejoin() storage.Span {
	head, _ := d.network.history.Head()
	if d.cursor.Seq == head {
		for _, name := range d.owed {
			if channel := d.joined(name); channel != nil {
				d.describeChannel(d.unasked(), channel)
			}
		}
		d.lagging, d.answered, d.owed = false, nil, nil
	}
	return storage.Span{After: d.cursor.Seq, Through: min(head, d.cursor.Seq+catchUpPage)}
}

// feed calls send, as the device's owner, with each record, and await before
// each few. It reports whether the device lasted.
func (d *device) feed(records []storage.Record, await func() bool, send func(*storage.Record)) bool {
	for len(records) > 0 {
		if !await() {
			return false
		}
		d.do(func() {
			for start := d.sent; len(records) > 0 && d.sent-start < feedBytes; records = records[1:] {
				send(&records[0])
			}
		})
	}
	return true
}

// awaitDrain waits until the device has taken most of what is queued.
func (d *device) awaitDrain() bool { return d.out.Drain(feedBytes) }

// awaitBudget also waits until it has acknowledged enough. Only a goroutine
// other than the one that reads the device may do that.
func (d *device) awaitBudget() bool {
	for d.awaitDrain() {
		room := false
		d.do(func() {
			room = d.sent-d.acked < liveBudget-2*feedBytes
			if !room && len(d.fences) == 0 {
				d.sendFence()
			}
		})
		if room {
			return true
		}
		select {
		case <-d.acknowledged:
		case <-d.gone:
			return false
		}
	}
	return false
}

// historyFailed ends a connection that cannot be given what it is owed. Its position stays.
func (d *device) historyFailed(err error) {
	d.network.log.Error("cannot read history", "err", err)
	d.close("Cannot read your history; see the bouncer's log")
}
