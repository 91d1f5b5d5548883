package metadata

import (
	"slices"
	"time"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const (
	// Interval is the least time between two lookups.
	Interval = 200 * time.Millisecond

	// MaxQueue bounds the drip. At the bound, someone who speaks is not looked up until they next
	// speak, and an asker gets [ErrQueueFull].
	MaxQueue = 1000

	// MaxVisible is how many lookups one visibility report may hold in the drip.
	MaxVisible = 30

	// While the drip is no longer than shortQueue, an asker waits for the full list of keys. Past
	// that, it gets the pushed keys at once.
	shortQueue = 5

	// An answer that no subscription covers is valid this long. The shorter time is for an
	// explicit request: a message shows whether a non-member is still the same person, and a bare
	// nick does not.
	unwatchedLife      = 10 * time.Minute
	unwatchedAskedLife = 30 * time.Second
)

// An Asker identifies a device or a caller, so that its requests can be withdrawn without
// affecting anyone else's. Zero stands for the Cache itself.
type Asker uint64

// A request is one reason why a record is in the drip.
type request struct {
	asker  Asker
	reason reason
}

type reason uint8

const (
	spoke           reason = iota
	visible                // lasts until the asker's next report, and awaits no answer
	askedSubscribed        // for subscribed keys only
	askedAll
	refreshed
)

// metBySync reports whether the subscribed keys are enough for req.
func (req request) metBySync() bool { return req.reason != askedAll && req.reason != refreshed }

// Ask returns the profile of a nick or channel if the cache can answer for it.
// Otherwise it queues a lookup and sets wait, and an [Answer] that names asker
// will follow.
func (c *Cache) Ask(now time.Time, asker Asker, target string) (profile Profile, wait bool, err error) {
	return c.ask(now, request{asker, askedAll}, target)
}

// AskSubscribed is [Cache.Ask] for a caller that will read only subscribed
// keys, and whom a SYNC can therefore answer.
func (c *Cache) AskSubscribed(now time.Time, asker Asker, target string) (profile Profile, wait bool, err error) {
	return c.ask(now, request{asker, askedSubscribed}, target)
}

func (c *Cache) ask(now time.Time, req request, target string) (profile Profile, wait bool, err error) {
	r, err := c.resolve(target)
	switch {
	case err != nil:
		return nil, false, err
	case r.fresh(now, unwatchedAskedLife) && (!r.partial || req.metBySync()):
		return r.profile, false, nil
	case now.Before(r.retryAt) && len(r.profile) > 0:
		return r.profile, false, nil
	case now.Before(r.retryAt):
		return nil, false, r.lastErr
	case r.restored, len(r.profile) > 0 && (r.answered.IsZero() || r.partial) && c.drip.Len() > shortQueue:
		c.enqueue(r, request{reason: req.reason})
		return r.profile, false, nil
	case !c.enqueue(r, req):
		return nil, false, ErrQueueFull
	}
	return nil, true, nil
}

// Refresh looks target up next, whatever the cache holds and however recently
// a lookup failed. An [Answer] that names asker will follow.
func (c *Cache) Refresh(asker Asker, target string) error {
	r, err := c.resolve(target)
	if err != nil {
		return err
	}
	if r.dripEntry == nil && c.drip.Len() >= MaxQueue {
		c.makeRoom()
	}
	if !c.enqueue(r, request{asker, refreshed}) {
		return ErrQueueFull
	}
	if r.dripEntry != nil {
		c.drip.MoveToFront(r.dripEntry)
	}
	return nil
}

// makeRoom drops the last lookup that nobody waits for, if there is one.
func (c *Cache) makeRoom() {
	for entry := c.drip.Back(); entry != nil; entry = entry.Prev() {
		if r := entry.Value.(*record); len(askersOf(r.requests)) == 0 {
			c.endLookup(r, ErrQueueFull)
			return
		}
	}
}

// Visible reports the nicks that asker has on screen, top row first. The first
// [MaxVisible] that need a lookup get one, and lookups that only its last
// report wanted are withdrawn.
func (c *Cache) Visible(now time.Time, asker Asker, nicks []string) {
	mine := request{asker, visible}
	var queued, followed []ircstate.Subject
	for _, nick := range nicks {
		switch p := c.state.Person(nick); {
		case p == nil:
		case len(queued) < MaxVisible && c.queueIfNeeded(now, p, mine):
			queued = append(queued, p)
		case len(followed) < MaxVisible && c.queueFollowUpIfNeeded(now, p, mine):
			followed = append(followed, p)
		}
	}
	taken := slices.Concat(queued, followed)
	c.release(func(r *record, req request) bool { return req == mine && !slices.Contains(taken, r.subject) })
}

// Withdraw drops the lookups that only asker wanted, without counting them as failed, and the
// keys that it gave to [Cache.Want].
func (c *Cache) Withdraw(asker Asker) {
	c.Want(asker, nil)
	c.release(func(_ *record, req request) bool { return req.asker == asker })
}

// Waiting returns how many lookups wait to be sent.
func (c *Cache) Waiting() int { return c.drip.Len() + c.followUpsWaiting() }

// queueIfNeeded queues a lookup of p if one is needed and allowed.
func (c *Cache) queueIfNeeded(now time.Time, p *ircstate.Person, req request) bool {
	if c.dialect == None {
		return false
	}
	r := c.recordOf(p)
	if r.fresh(now, unwatchedLife) || now.Before(r.retryAt) {
		return false
	}
	if r.dripEntry == nil {
		c.MatchSaved(p)
	}
	return c.enqueue(r, req)
}

func (c *Cache) resolve(target string) (*record, error) {
	if c.dialect == None {
		return nil, ErrUnsupported
	}
	subject := c.subjectOf(target)
	if subject == nil && wire.Word(target) == target {
		subject = c.getOrAddPerson(target)
	}
	if subject == nil {
		return nil, ErrNoTarget
	}
	c.MatchSaved(subject)
	return c.recordOf(subject), nil
}

func (r *record) fresh(now time.Time, life time.Duration) bool {
	return !r.answered.IsZero() && (r.watched || now.Sub(r.answered) < life)
}

// enqueue adds a request to r, and r to the drip unless it is there or in flight.
func (c *Cache) enqueue(r *record, req request) bool {
	if r.dripEntry == nil && (c.current == nil || c.current.record != r) {
		if c.drip.Len() >= MaxQueue {
			return false
		}
		r.dripEntry = c.drip.PushBack(r)
	}
	if !slices.Contains(r.requests, req) {
		r.requests = append(r.requests, req)
		c.syncs.recount(r)
	}
	return true
}

// release removes requests, and from the drip the records that are left with none.
func (c *Cache) release(drop func(*record, request) bool) {
	prune := func(r *record) {
		r.requests = slices.DeleteFunc(r.requests, func(req request) bool { return drop(r, req) })
		c.syncs.recount(r)
	}
	c.followUps.release(drop)
	if c.current != nil {
		prune(c.current.record)
	}
	for entry := c.drip.Front(); entry != nil; {
		r := entry.Value.(*record)
		entry = entry.Next()
		prune(r)
		if len(r.requests) == 0 {
			c.dequeue(r)
		}
	}
}

func (c *Cache) dequeue(r *record) {
	if r.dripEntry != nil {
		c.drip.Remove(r.dripEntry)
		r.dripEntry = nil
		c.syncs.recount(r)
	}
}
