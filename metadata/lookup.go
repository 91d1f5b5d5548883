package metadata

import (
	"errors"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// After a failed lookup, no other is queued for a time that doubles from firstBackoff
// to lastBackoff and is then stretched by up to half.
const (
	firstBackoff = time.Minute
	lastBackoff  = time.Hour
)

// An Answer reports the end of a lookup.
type Answer struct {
	Target string
	// Profile is what the cache now holds, even if the lookup failed.
	Profile Profile
	Err     error
	// Askers lists those who were told to wait for it.
	Askers []Asker
}

// A lookup is the one LIST in flight.
type lookup struct {
	record *record
	name   string // as it was sent
	rows   Profile
}

// Begin takes the lookup at the head of the drip and returns its command.
// [Cache.Waiting] must be positive, and the last lookup finished.
func (c *Cache) Begin() ircmsg.Message {
	var r *record
	if head := c.drip.Front(); head != nil {
		r = head.Value.(*record)
	} else {
		r = c.followUps.head()
	}
	c.dequeue(r)
	c.current = &lookup{record: r, name: r.subject.Name()}
	return wire.New("METADATA", c.current.name, "LIST")
}

// Collect takes a reply to the lookup in flight, in place of [Cache.Handle].
// It reports whether the reply gave a key.
func (c *Cache) Collect(m *ircmsg.Message) bool {
	target, u, ok := c.dialect.ParseUpdate(m)
	if !ok || c.current == nil || !c.state.Equal(target, c.current.name) {
		return false
	}
	c.current.rows = c.current.rows.with(u)
	return true
}

// Finish ends the lookup in flight. Any error counts as a failure, except a rate limit,
// which puts the lookup back at the head of the drip, and [ErrUnrecorded].
func (c *Cache) Finish(now time.Time, err error) {
	l := c.current
	if l == nil {
		return // its subject is gone
	}
	r := l.record
	refusal, _ := errors.AsType[*Error](err)
	switch {
	case !c.state.Equal(l.name, r.subject.Name()), refusal != nil && refusal.Code == RateLimited:
		// After a nick change the reply is about nobody, or somebody else.
		c.current = nil
		if len(r.requests) > 0 {
			r.dripEntry = c.drip.PushFront(r)
			c.syncs.recount(r)
		}
		return
	case errors.Is(err, ErrUnrecorded):
		c.accept(now, r, r.profile)
	case err != nil:
		if refusal != nil && refusal.Code == InvalidTarget && c.isNonMember(r.subject) {
			// They have quit without our seeing it, and whoever takes the nick is someone else.
			c.saved.dropAnonymous(r.subject.Name())
			c.announce(r, nil, nil)
			r.answered, r.restored = time.Time{}, false
		}
		c.backOff(now, r, err)
	default:
		c.accept(now, r, l.rows)
	}
	c.endLookup(r, err)
}

func (c *Cache) backOff(now time.Time, r *record, err error) {
	wait := min(firstBackoff<<r.misses, lastBackoff)
	if wait < lastBackoff {
		r.misses++
	}
	wait += time.Duration(c.rand.Int64N(int64(wait / 2)))
	r.lastErr, r.retryAt = err, now.Add(wait)
}

func (c *Cache) accept(now time.Time, r *record, rows Profile) {
	nonMember := c.isNonMember(r.subject)
	if nonMember && c.dialect == Legacy && len(rows) == 0 {
		rows = r.profile // it lists nothing for those who share no channel with us
	}
	r.answered, r.watched, r.partial = now, !nonMember && len(c.subscription) > 0, false
	r.misses, r.lastErr, r.retryAt = 0, nil, time.Time{}
	c.confirm(r, rows, askersOf(r.requests))
}

// confirm gives r the profile that the server has answered with, in place of any saved one.
func (c *Cache) confirm(r *record, profile Profile, askers []Asker) {
	r.restored = false
	c.announce(r, profile, askers)
	c.save(r)
	c.retractStale(r)
}

// endLookup ends any lookup of r, queued or in flight, and tells those who wait.
func (c *Cache) endLookup(r *record, err error) {
	inFlight := c.current != nil && c.current.record == r
	if inFlight {
		c.current = nil
	}
	c.dequeue(r)
	c.followUps.remove(r)
	answer := Answer{Target: r.subject.Name(), Profile: r.profile, Err: err, Askers: askersOf(r.requests)}
	r.requests = nil
	if inFlight || len(answer.Askers) > 0 {
		c.hooks.Answered(answer)
	}
}

// askersOf returns the owners of the requests that await an answer.
func askersOf(requests []request) []Asker {
	var askers []Asker
	for _, req := range requests {
		if req.asker != 0 && req.reason != visible {
			askers = append(askers, req.asker)
		}
	}
	return askers
}
