package metadata

import (
	"slices"
	"time"

	"example.com/sluice/internal/wire"
	"example.com/sluice/ircstate"
)

const (
	// Interval is the least time between two lookups.
	Interval = 200 * time.Millisecond

	// MaxQueue bounds the drip. At the bound a speaker is passed over until
	// they next speak, and an asker gets [ErrQueueFull].
	MaxQueue = 1000

	// MaxVisible is how many lookups one visibility report may hold in the drip.
	MaxVisible = 30

	// shortQueue is the longest drip in which someone who could be given the
	// pushed keys at once is made to wait for the full list.
	shortQueue = 5

	// An answer that no subscription keeps fresh stands this long. A message
	// shows whether a stranger is still the same person; a bare nick does not.
	unwatchedLife      = 10 * time.Minute
	unwatchedAskedLife = 30 * time.Second
)

// An Asker names a device or a caller, so that its wishes can be withdrawn
// without touching anyone else's. Zero stands for the Cache itself.
type Asker uint64

// A claim is one reason why a record is in the drip.
type claim struct {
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

// metBySync reports whether the subscribed keys are enough for cl.
func (cl claim) metBySync() bool { return cl.reason != askedAll && cl.reason != refreshed }

// Ask returns the profile of a nick or channel if the cache can answer for it.
// Otherwise it queues a lookup and sets wait, and an [Answer] that names asker
// will follow.
func (c *Cache) Ask(now time.Time, asker Asker, target string) (profile Profile, wait bool, err error) {
	return c.ask(now, claim{asker, askedAll}, target)
}

// AskSubscribed is [Cache.Ask] for a caller that will read only subscribed
// keys, and whom a SYNC can therefore answer.
func (c *Cache) AskSubscribed(now time.Time, asker Asker, target string) (profile Profile, wait bool, err error) {
	return c.ask(now, claim{asker, askedSubscribed}, target)
}

func (c *Cache) ask(now time.Time, cl claim, target string) (profile Profile, wait bool, err error) {
	r, err := c.resolve(target)
	switch {
	case err != nil:
		return nil, false, err
	case r.fresh(now, unwatchedAskedLife) && (!r.partial || cl.metBySync()):
		return r.profile, false, nil
	case now.Before(r.retryAt) && len(r.profile) > 0:
		return r.profile, false, nil
	case now.Before(r.retryAt):
		return nil, false, r.lastErr
	case r.restored, len(r.profile) > 0 && (r.answered.IsZero() || r.partial) && c.drip.Len() > shortQueue:
		c.enqueue(r, claim{reason: cl.reason})
		return r.profile, false, nil
	case !c.enqueue(r, cl):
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
	if r.slot == nil && c.drip.Len() >= MaxQueue {
		c.makeRoom()
	}
	if !c.enqueue(r, claim{asker, refreshed}) {
		return ErrQueueFull
	}
	if r.slot != nil {
		c.drip.MoveToFront(r.slot)
	}
	return nil
}

// makeRoom drops the last lookup that nobody waits for, if there is one.
func (c *Cache) makeRoom() {
	for slot := c.drip.Back(); slot != nil; slot = slot.Prev() {
		if r := slot.Value.(*record); len(askersOf(r.claims)) == 0 {
			c.settle(r, ErrQueueFull)
			return
		}
	}
}

// Visible reports the nicks that asker has on screen, top row first. The first
// [MaxVisible] that need a lookup get one, and lookups that only its last
// report wanted are withdrawn.
func (c *Cache) Visible(now time.Time, asker Asker, nicks []string) {
	mine := claim{asker, visible}
	var queued, followed []ircstate.Subject
	for _, nick := range nicks {
		switch p := c.state.Person(nick); {
		case p == nil:
		case len(queued) < MaxVisible && c.trigger(now, p, mine):
			queued = append(queued, p)
		case len(followed) < MaxVisible && c.triggerFollowUp(now, p, mine):
			followed = append(followed, p)
		}
	}
	taken := slices.Concat(queued, followed)
	c.release(func(r *record, cl claim) bool { return cl == mine && !slices.Contains(taken, r.subject) })
}

// Withdraw drops every lookup that only asker wanted, which is not a miss, and
// the keys that it gave to [Cache.Want].
func (c *Cache) Withdraw(asker Asker) {
	c.Want(asker, nil)
	c.release(func(_ *record, cl claim) bool { return cl.asker == asker })
}

// Waiting returns how many lookups wait to be sent.
func (c *Cache) Waiting() int { return c.drip.Len() + c.followUpsWaiting() }

// trigger queues a lookup of p if one is needed and allowed.
func (c *Cache) trigger(now time.Time, p *ircstate.Person, cl claim) bool {
	if c.dialect == None {
		return false
	}
	r := c.recordOf(p)
	if r.fresh(now, unwatchedLife) || now.Before(r.retryAt) {
		return false
	}
	if r.slot == nil {
		c.MatchSaved(p)
	}
	return c.enqueue(r, cl)
}

func (c *Cache) resolve(target string) (*record, error) {
	if c.dialect == None {
		return nil, ErrUnsupported
	}
	subject := c.subjectOf(target)
	if subject == nil && wire.Word(target) == target {
		subject = c.meet(target)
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

// enqueue adds a claim to r, and r to the drip unless it is there or in flight.
func (c *Cache) enqueue(r *record, cl claim) bool {
	if r.slot == nil && (c.current == nil || c.current.record != r) {
		if c.drip.Len() >= MaxQueue {
			return false
		}
		r.slot = c.drip.PushBack(r)
	}
	if !slices.Contains(r.claims, cl) {
		r.claims = append(r.claims, cl)
		c.recount(r)
	}
	return true
}

// release removes claims, and from the drip the records that are left with none.
func (c *Cache) release(drop func(*record, claim) bool) {
	prune := func(r *record) {
		r.claims = slices.DeleteFunc(r.claims, func(cl claim) bool { return drop(r, cl) })
		c.recount(r)
	}
	c.followUps.release(drop)
	if c.current != nil {
		prune(c.current.record)
	}
	for slot := c.drip.Front(); slot != nil; {
		r := slot.Value.(*record)
		slot = slot.Next()
		prune(r)
		if len(r.claims) == 0 {
			c.dequeue(r)
		}
	}
}

func (c *Cache) dequeue(r *record) {
	if r.slot != nil {
		c.drip.Remove(r.slot)
		r.slot = nil
		c.recount(r)
	}
}
