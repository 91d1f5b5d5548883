package engine

import (
	"slices"
	"time"

	"example.com/sluice/ircstate"
)

// Limits on the user's commands that wait to be sent. At the first two, a
// further command is refused with [ErrQueueFull]. Queries sent in the
// background have the same limits to themselves.
const (
	MaxQueued      = 2000
	MaxQueuedBytes = 1 << 20
	MaxOffline     = 2 * time.Minute
)

// maxInternalQueued bounds the engine's own requests in one queue: a few for each channel.
const maxInternalQueued = 4 * ircstate.MaxChannels

// A queue holds requests that have lines to send, in order.
type queue struct {
	requests []*request
	// callers and bytes count only what callers have queued.
	callers, bytes int
}

func (q *queue) head() *request {
	if len(q.requests) == 0 {
		return nil
	}
	return q.requests[0]
}

func (q *queue) push(r *request) bool {
	if r.internal && len(q.requests) >= maxInternalQueued || !r.internal && (q.callers >= MaxQueued || q.bytes+r.size > MaxQueuedBytes) {
		return false
	}
	q.requests = append(q.requests, r)
	q.count(r, 1)
	return true
}

// putBack queues a request again, whatever the limits, behind only those that were put back before it.
func (q *queue) putBack(r *request) {
	i := 0
	for i < len(q.requests) && !q.requests[i].notBefore.IsZero() {
		i++
	}
	q.requests = slices.Insert(q.requests, i, r)
	q.count(r, 1)
}

func (q *queue) remove(r *request) {
	q.count(r, -1)
	i := slices.Index(q.requests, r)
	copy(q.requests[1:i+1], q.requests[:i]) // it is nearly always near the head
	q.requests[0] = nil
	q.requests = q.requests[1:]
}

// drain removes and returns the requests that match, or all if match is nil.
func (q *queue) drain(match func(*request) bool) []*request {
	var drained []*request
	q.requests = slices.DeleteFunc(q.requests, func(r *request) bool {
		if match != nil && !match(r) {
			return false
		}
		q.count(r, -1)
		drained = append(drained, r)
		return true
	})
	return drained
}

// promote moves r, if it is queued, ahead of every request that nobody awaits.
func (q *queue) promote(r *request) {
	from := slices.Index(q.requests, r)
	to := slices.IndexFunc(q.requests, func(other *request) bool { return other.id == 0 })
	if to >= 0 && to < from {
		copy(q.requests[to+1:from+1], q.requests[to:from])
		q.requests[to] = r
	}
}

func (q *queue) count(r *request, sign int) {
	if !r.internal {
		q.callers += sign
		q.bytes += sign * r.size
	}
}
