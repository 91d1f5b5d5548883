package push

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

const (
	// readDelay is how long the user has to read a message elsewhere before it is pushed.
	readDelay = 5 * time.Second
	// A buffer that stays unread gets bufferBurst pushes, and then one every bufferInterval.
	bufferBurst    = 3
	bufferInterval = time.Minute
	// All of a network's buffers together get networkBurst, and then one every networkInterval.
	networkBurst    = 10
	networkInterval = 30 * time.Second
	maxWaiting      = networkBurst
	// maxSent bounds the buffers whose notifications are cleared when they are read.
	maxSent = 100

	firstRetry  = 10 * time.Second
	lastRetry   = 30 * time.Minute
	giveUpAfter = 24 * time.Hour
)

// A queue decides what is next pushed to one target from one network, and when. It has no goroutine or clock.
type queue struct {
	storage.PushQueue
	// clears is set if the target can be told that a buffer was read.
	clears bool
	limit  *rate.Limiter
	// backoff is the last pause after a failure, and retryAt its end.
	backoff time.Duration
	retryAt time.Time
}

// A job is one push: a message that waits or, with no Line and no Seq, the reading of a buffer.
type job struct {
	storage.WaitingPush
}

func (j job) isRead() bool { return j.Key.Seq == 0 && j.Line == "" }

func newQueue(stored storage.PushQueue) queue {
	return queue{PushQueue: stored, limit: rate.NewLimiter(rate.Every(networkInterval), networkBurst)}
}

func (q *queue) sentOf(buffer string) *storage.SentPush {
	for i := range q.Sent {
		if q.Sent[i].Buffer == buffer {
			return &q.Sent[i]
		}
	}
	return nil
}

// add puts a message in the queue, and reports whether that has grown. With no room the message
// takes the place of the last, so that the newest is pushed even if all before it are read in time.
func (q *queue) add(w storage.WaitingPush, now time.Time) (grown bool) {
	w.Due = storage.At(now.Add(readDelay))
	last, used := -1, 0
	for i := range q.Waiting {
		if q.Waiting[i].Buffer == w.Buffer {
			last, used = i, used+1
		}
	}
	if sent := q.sentOf(w.Buffer); sent != nil {
		if last < 0 && now.Sub(sent.At.Time()) >= bufferInterval {
			sent.Count = 0
		}
		used += int(sent.Count)
	}
	switch {
	case last >= 0 && isLaterLine(w, q.Waiting[last]):
	case last >= 0 && (used >= bufferBurst || len(q.Waiting) >= maxWaiting):
		if w.Key.Time >= q.Waiting[last].Key.Time {
			w.Due = q.Waiting[last].Due // or a steady flood would never be pushed
			q.Waiting[last] = w
		}
	case len(q.Waiting) >= maxWaiting:
		q.Waiting[len(q.Waiting)-1] = w
	default:
		q.Waiting = append(q.Waiting, w)
		return true
	}
	return false
}

// isLaterLine reports whether w continues the multiline message that first begins.
func isLaterLine(w, first storage.WaitingPush) bool {
	return w.Key.Time == first.Key.Time && w.ID != first.ID && network.WholeID(w.ID) == first.ID
}

// markRead notes that the user has read a buffer up to a time, and reports whether that changes anything.
func (q *queue) markRead(buffer string, through storage.Millis) (changed bool) {
	before := len(q.Waiting)
	q.Waiting = slices.DeleteFunc(q.Waiting, func(w storage.WaitingPush) bool { return w.Buffer == buffer && w.Key.Time <= through })
	if sent := q.sentOf(buffer); sent != nil && !sent.Read && sent.Newest <= through {
		if sent.Read, sent.Count = true, 0; !q.clears {
			q.forget(buffer)
		}
		return true
	}
	return len(q.Waiting) != before
}

func (q *queue) forget(buffer string) {
	q.Sent = slices.DeleteFunc(q.Sent, func(sent storage.SentPush) bool { return sent.Buffer == buffer })
}

// next returns the push that is due first, and when. It drops those that are too old to be worth pushing.
func (q *queue) next(now time.Time) (j job, at time.Time, ok bool) {
	q.Waiting = slices.DeleteFunc(q.Waiting, func(w storage.WaitingPush) bool { return now.Sub(w.Due.Time()) > giveUpAfter })
	if now.Sub(q.FailingSince.Time()) > giveUpAfter && q.FailingSince != 0 {
		q.Sent = nil
	}
	// A reading goes first, since a client clears all of a buffer's notifications for it, even later ones.
	if i := slices.IndexFunc(q.Sent, func(sent storage.SentPush) bool { return sent.Read }); i >= 0 {
		return job{storage.WaitingPush{Buffer: q.Sent[i].Buffer, Key: storage.SortKey{Time: q.Sent[i].Newest}}}, q.retryAt, true
	}
	for _, w := range q.Waiting {
		due := w.Due.Time()
		if sent := q.sentOf(w.Buffer); sent != nil && sent.Count >= bufferBurst {
			due = delay.Later(due, sent.At.Time().Add(bufferInterval))
		}
		if !ok || due.Before(at) {
			j, at, ok = job{w}, due, true
		}
	}
	if lacking := 1 - q.limit.TokensAt(now); lacking > 0 {
		at = delay.Later(at, now.Add(time.Duration(lacking*float64(networkInterval))))
	}
	return j, delay.Later(at, q.retryAt), ok
}

// drop takes a job out of the queue, unless it has been read or replaced meanwhile.
func (q *queue) drop(j job) {
	if j.isRead() {
		q.forget(j.Buffer)
	} else if i := slices.Index(q.Waiting, j.WaitingPush); i >= 0 {
		q.Waiting = slices.Delete(q.Waiting, i, i+1)
	}
}

// succeeded notes that the endpoint has accepted a job.
func (q *queue) succeeded(j job, now time.Time) {
	q.drop(j)
	q.FailingSince, q.backoff = 0, 0
	if j.isRead() {
		return
	}
	q.limit.ReserveN(now, 1)
	sent := storage.SentPush{Buffer: j.Buffer, Newest: j.Key.Time, At: storage.At(now), Count: 1}
	if old := q.sentOf(j.Buffer); old != nil {
		sent.Newest, sent.Count = max(sent.Newest, old.Newest), min(old.Count+1, bufferBurst)
		q.forget(j.Buffer)
	}
	q.Sent = append(q.Sent[max(0, len(q.Sent)+1-maxSent):], sent)
}

// failed notes a failure, and pauses for twice as long as after the last, or for as long as the endpoint has asked.
func (q *queue) failed(asked time.Duration, now time.Time) {
	if q.FailingSince == 0 {
		q.FailingSince = storage.At(now)
	}
	q.backoff = min(max(2*q.backoff, firstRetry), lastRetry)
	q.retryAt = now.Add(max(q.backoff, min(asked, giveUpAfter)))
}
