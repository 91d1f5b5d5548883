package push

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// noticeAfter is how long an endpoint must have failed for before the user is told, if it may yet recover.
const noticeAfter = 5 * time.Minute

// A sender pushes one network's events to one target. It has a goroutine only while something waits.
// The network's lock guards target, queue and running.
type sender struct {
	service *Service
	user    *user
	network *network.Network
	// ctx is done once the target or the network has gone.
	ctx    context.Context
	cancel context.CancelFunc
	wakeup chan struct{}

	target  Target
	queue   queue
	running bool
}

// setTarget takes a target that is new or has changed, which is then tried at once.
func (s *sender) setTarget(t Target) {
	if t == s.target {
		return
	}
	s.target, s.queue.clears, s.queue.retryAt = t, t.Format != Ntfy, time.Time{}
	if _, _, waiting := s.queue.next(time.Now()); waiting {
		s.changed()
	}
}

func (s *sender) save() {
	s.network.Tables.QueuePushQueue(s.target.key(), s.queue.PushQueue)
}

// changed saves the queue, and has it looked at again.
func (s *sender) changed() {
	s.save()
	if !s.running && s.ctx.Err() == nil {
		s.running = true
		s.service.running.Go(func() { s.network.Guard(s.run) })
		return
	}
	select {
	case s.wakeup <- struct{}{}:
	default:
	}
}

// run pushes until nothing waits.
func (s *sender) run() {
	for s.ctx.Err() == nil {
		var at time.Time
		var more bool
		s.network.Do(func(network.Locked) {
			if _, at, more = s.queue.next(time.Now()); !more && s.ctx.Err() == nil {
				s.save()
			}
			s.running = more
		})
		switch wait := time.Until(at); {
		case !more:
			return
		case wait <= 0:
			s.attempt()
		default:
			select {
			case <-time.After(wait):
			case <-s.wakeup:
			case <-s.ctx.Done():
			}
		}
	}
}

var errStale = errors.New("there is no longer anything to push")

// attempt waits for its turn among the user's requests, and tries the push that is then due, if any. It runs without the lock.
func (s *sender) attempt() {
	select {
	case s.user.requests <- struct{}{}:
		defer func() { <-s.user.requests }()
	case <-s.ctx.Done():
		return
	}
	var t Target
	var j job
	var due bool
	s.network.Do(func(network.Locked) {
		next, at, ok := s.queue.next(time.Now())
		if t, j, due = s.target, next, ok && time.Until(at) <= 0 && s.ctx.Err() == nil; due {
			s.save()
		}
	})
	if !due {
		return
	}
	current := s.service.isCurrent(s.network.User, t)
	e, err := s.eventOf(j)
	switch {
	case !current && !t.isWebhook():
		s.service.Refresh(s.network.User)
		err = errStale
	case err != nil:
	case !current:
		err = errPasswordChanged
	default:
		s.service.store.Flush() // so that the user is never told of a message that a kill would lose
		err = s.service.send(s.ctx, t, e)
	}
	if isGone(err) && !t.isWebhook() {
		s.service.markGone(s.network.User, t)
		err = errStale
	}
	s.network.Do(func(n network.Locked) {
		// If we have cut the request short, the endpoint is not at fault, and a restart tries again.
		if err == nil || s.ctx.Err() == nil {
			s.finish(n, j, err)
		}
	})
	s.service.store.Flush()
}

// eventOf returns what to push for a job. A message is read from history, where its
// secrets are masked, and from which it is gone if it has been redacted.
func (s *sender) eventOf(j job) (e event, err error) {
	e = event{kind: readEvent, network: s.network.Name, buffer: j.Buffer, record: storage.Record{Time: j.Key.Time, ID: j.ID, Line: j.Line}}
	switch {
	case j.isRead():
		return e, nil
	case j.Line != "" && j.Buffer != "":
		e.kind, e.record.Kind = privateEvent, storage.Chat
	case j.Line != "":
		m, _ := ircmsg.ParseLine(j.Line) // we have encoded it
		e.kind, e.buffer = inviteEvent, wire.Param(&m, 1)
	default:
		b := s.network.History.Buffer(j.Buffer)
		if b == nil {
			return e, errStale
		}
		before, after := j.Key, j.Key
		after.Seq, before.Seq = after.Seq-1, before.Seq+1
		found, _ := b.Read(storage.Query{After: after, Before: before, Limit: 1, Kinds: storage.Chat}) // the store reports damage itself
		if len(found) == 0 {
			return e, errStale
		}
		e.kind, e.record = privateEvent, found[0]
	}
	s.network.Do(func(n network.Locked) {
		switch state := n.Core.State(); {
		case n.Preferences.Silenced(n, &e.record), e.kind == inviteEvent && state.Channel(e.buffer) != nil:
			err = errStale
		case state.ISupport().IsChannel(j.Buffer):
			e.kind = channelEvent
		}
	})
	return e, err
}

// finish acts on the result of an attempt.
func (s *sender) finish(n network.Locked, j job, err error) {
	now, q, t := time.Now(), &s.queue, s.target
	switch asked, temporary := isTemporary(err); {
	case errors.Is(err, errStale):
		q.drop(j)
	case err == nil:
		q.succeeded(j, now)
		if read, ok := n.Markers.Get(j.Buffer); ok && j.Buffer != "" {
			q.markRead(j.Buffer, read) // it may have been read during the request
		}
		n.Notices.ClearPushFault(n, t.key(), "Pushes to "+t.describe()+" work again")
	default:
		if q.FailingSince == 0 {
			s.network.Log.Warn("cannot push", "to", t.key(), "err", err)
		}
		if q.failed(asked, now); !temporary {
			q.drop(j)
		}
		if !temporary || q.retryAt.Sub(q.FailingSince.Time()) > noticeAfter {
			n.Notices.ReportPushFault(n, t.key(), fmt.Sprintf("Cannot push to %s: %v", t.describe(), err))
		}
	}
	s.save()
}
