package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// requestQueues holds the requests that wait to be sent, and reports the end of each.
type requestQueues struct {
	*upstream
	user       queue // outlives a connection
	setup      queue
	background queue
	lastID     RequestID
}

func (rq *requestQueues) newID() RequestID {
	rq.lastID++
	return rq.lastID
}

// partIsQueued reports whether a PART of the user's that names a channel waits to be sent.
func (rq *requestQueues) partIsQueued(name string) bool {
	return slices.ContainsFunc(rq.user.requests, func(r *request) bool {
		return r.command.Command == "PART" && rq.namesAny(&r.command, []string{name})
	})
}

func (rq *requestQueues) beforeSending(id RequestID, f func()) {
	for _, r := range slices.Backward(rq.user.requests) {
		if r.id == id {
			r.onSend = f
			return
		}
	}
}

func (rq *requestQueues) cancel(ids ...RequestID) {
	doomed := make(map[RequestID]bool, len(ids))
	for _, id := range ids {
		doomed[id] = true
	}
	for _, q := range []*queue{&rq.user, &rq.background} {
		for _, r := range q.drain(func(r *request) bool { return !r.internal && doomed[r.id] }) {
			rq.abandon(r, ErrCancelled)
		}
	}
}

func (rq *requestQueues) cancelQueued() int {
	dropped := rq.user.drain(nil)
	for _, r := range dropped {
		rq.abandon(r, ErrCancelled)
	}
	return len(dropped)
}

func (rq *requestQueues) deadline() time.Time {
	if r := rq.user.head(); r != nil {
		return r.expires
	}
	return time.Time{}
}

func (rq *requestQueues) expire() {
	for rq.due(rq.deadline()) {
		r := rq.user.head()
		rq.user.remove(r)
		rq.abandon(r, ErrNotSent)
	}
}

// await returns the id by which [Done] will report one of the engine's own
// requests, and moves it ahead of the background requests that nobody waits for.
func (rq *requestQueues) await(r *request) RequestID {
	if r.id == 0 {
		r.id = rq.newID()
		rq.background.promote(r)
	}
	return r.id
}

// finish ends a request that has nothing queued or in flight.
func (rq *requestQueues) finish(r *request, err error) {
	if err != nil && r.onFailure != nil && r.onFailure(err) {
		return
	}
	if r.onDone != nil {
		r.onDone(err)
	}
	if r.id != 0 {
		rq.emit(Done{Request: r.id, Err: err})
	}
}

// abandon drops the lines of r that are not yet sent.
func (rq *requestQueues) abandon(r *request, err error) {
	if r.sentLines > 0 && errors.Is(err, ErrNotSent) && wire.IsChat(r.command.Command) {
		err = ErrUnconfirmed // or the caller would send its beginning again
	}
	r.lines, r.err = nil, err
	if r.unanswered == 0 {
		rq.finish(r, err)
	}
}

// abort fails the queued setup and background requests of a lost connection. The user's
// queued commands stay.
func (rq *requestQueues) abort(wasReady bool) {
	for _, q := range []*queue{&rq.setup, &rq.background} {
		for _, r := range q.drain(nil) {
			rq.abandon(r, ErrNotSent)
		}
	}
	if wasReady {
		for _, r := range rq.user.requests {
			r.expires = rq.now.Add(MaxOffline)
		}
	}
}

func (rq *requestQueues) mayDefer() bool {
	deferred := 0
	for _, r := range rq.background.requests {
		if r.notBefore.After(rq.now) {
			deferred++
		}
	}
	return deferred < maxDeferred
}

// deferRequest queues a background request of the engine's, to go after wait.
func (rq *requestQueues) deferRequest(r *request, wait time.Duration) {
	if rq.mayDefer() {
		r.notBefore = rq.now.Add(wait)
		rq.addBackground(r)
	}
}

// retry puts a line of r back at the head of its queue, to go after wait.
func (rq *requestQueues) retry(r *request, line ircmsg.Message, wait time.Duration) {
	if len(r.lines) == 0 {
		rq.queueOf(r.class).putBack(r)
	}
	r.lines, r.notBefore = slices.Insert(r.lines, 0, line), rq.now.Add(wait)
	r.retries++
	if r.id != 0 {
		rq.emit(Deferred{Request: r.id, Wait: wait})
	}
}

func (rq *requestQueues) addSetup(r *request) {
	r.class = setupClass
	rq.setup.push(r)
}

func (rq *requestQueues) addBackground(r *request) bool {
	r.class = backgroundClass
	ok := rq.background.push(r)
	if ok && r.id != 0 {
		rq.background.promote(r)
	}
	return ok
}

// queueOf returns nil for a class whose requests are made as they are sent.
func (rq *requestQueues) queueOf(c class) *queue {
	switch c {
	case userClass:
		return &rq.user
	case setupClass:
		return &rq.setup
	case backgroundClass:
		return &rq.background
	default:
		return nil
	}
}
