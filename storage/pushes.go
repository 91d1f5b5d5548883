package storage

// A PushQueue is what one subscription or webhook is yet to be sent of a network, and what it has been sent lately.
type PushQueue struct {
	Waiting []WaitingPush
	Sent    []SentPush
	// FailingSince is when its endpoint began to fail, or zero.
	FailingSince Millis
}

// A WaitingPush names a message in history. An invitation, which is not stored there, has no Buffer, and has its own Line.
// A message that a full history did not take has both.
type WaitingPush struct {
	Buffer   string
	Key      SortKey
	ID, Line string
	// Due is the earliest time to push it.
	Due Millis
}

// A SentPush sums up the pushes of one buffer since it was last read.
type SentPush struct {
	Buffer string
	// Newest is the latest time of their messages, and At is when the last was pushed.
	Newest, At Millis
	// Count is how many were pushed without a long pause.
	Count uint64
	// Read is set once the user has read or answered them, until that has been pushed too.
	Read bool
}

// The kinds of entry in a stored [PushQueue].
const (
	waitingEntry = iota
	unreadEntry
	readEntry
)

// PushQueues returns those of a network, by subscription or webhook.
func (ts Tables) PushQueues() (map[string]PushQueue, error) {
	queues := map[string]PushQueue{}
	return queues, ts.scan(pushesTable, func(key string, d *decoder) {
		q := PushQueue{FailingSince: Millis(d.uint())}
		for d.more() {
			if kind := d.uint(); kind == waitingEntry {
				q.Waiting = append(q.Waiting, WaitingPush{
					Key: SortKey{Time: Millis(d.uint()), Seq: Seq(d.uint())}, Due: Millis(d.uint()), Buffer: d.string(), ID: d.string(), Line: d.string(),
				})
			} else {
				q.Sent = append(q.Sent, SentPush{Newest: Millis(d.uint()), At: Millis(d.uint()), Count: d.uint(), Buffer: d.string(), Read: kind == readEntry})
			}
		}
		if d.err == nil {
			queues[key] = q
		}
	})
}

// QueuePushQueue replaces the queue of a subscription or webhook, or deletes it if q is empty.
func (ts Tables) QueuePushQueue(key string, q PushQueue) {
	var value []byte
	if len(q.Waiting) > 0 || len(q.Sent) > 0 || q.FailingSince != 0 {
		value = appendUints(nil, uint64(q.FailingSince))
	}
	for _, w := range q.Waiting {
		value = appendStrings(appendUints(value, waitingEntry, uint64(w.Key.Time), uint64(w.Key.Seq), uint64(w.Due)), w.Buffer, w.ID, w.Line)
	}
	for _, sent := range q.Sent {
		var kind uint64 = unreadEntry
		if sent.Read {
			kind = readEntry
		}
		value = appendStrings(appendUints(value, kind, uint64(sent.Newest), uint64(sent.At), sent.Count), sent.Buffer)
	}
	ts.store.backlog.queue(row{ts.network, pushesTable, key}, value)
}
