package metadata

import (
	"container/list"
	"slices"
	"time"

	"example.com/sluice/ircstate"
)

// A followUp is a LIST for someone whose lookup a SYNC has answered. It is the only way to
// find keys outside the subscription.
type followUp struct {
	record   *record
	requests []request
}

// A followUpQueue holds follow-ups, first in, first out. They are sent only while an asker
// wants a key outside the subscription, but are queued at all times, in case one comes to.
type followUpQueue struct {
	list list.List // of *followUp
	// wanted holds the keys that each asker shows.
	wanted map[Asker][]string
	// enabled is set while wanted holds a key outside the subscription.
	enabled bool
}

// add gives r's follow-up a request. Past [MaxQueue], the oldest is dropped.
func (q *followUpQueue) add(r *record, req request) {
	if r.followUp == nil {
		if q.list.Len() >= MaxQueue {
			q.remove(q.head())
		}
		r.followUp = q.list.PushBack(&followUp{record: r})
	}
	if f := r.followUp.Value.(*followUp); !slices.Contains(f.requests, req) {
		f.requests = append(f.requests, req)
	}
}

func (q *followUpQueue) head() *record { return q.list.Front().Value.(*followUp).record }

func (q *followUpQueue) remove(r *record) {
	if r.followUp != nil {
		q.list.Remove(r.followUp)
		r.followUp = nil
	}
}

// release removes requests, and the follow-ups that are left with none.
func (q *followUpQueue) release(drop func(*record, request) bool) {
	for e := q.list.Front(); e != nil; {
		f := e.Value.(*followUp)
		e = e.Next()
		f.requests = slices.DeleteFunc(f.requests, func(req request) bool { return drop(f.record, req) })
		if len(f.requests) == 0 {
			q.remove(f.record)
		}
	}
}

// queueFollowUpIfNeeded queues a follow-up of p if one is needed and allowed.
func (c *Cache) queueFollowUpIfNeeded(now time.Time, p *ircstate.Person, req request) bool {
	r := c.records[p]
	if r == nil || !r.partial || now.Before(r.retryAt) {
		return false
	}
	c.followUps.add(r, req)
	return true
}

// Want says which keys asker shows, in place of what it last said. While any of
// them is outside the subscription, a speaker or visible member for whom a SYNC
// answered also gets a LIST, when the drip has nothing else to send.
func (c *Cache) Want(asker Asker, keys []string) {
	if len(keys) == 0 {
		delete(c.followUps.wanted, asker)
	} else {
		c.followUps.wanted[asker] = slices.Clone(keys)
	}
	c.followUps.review(c.subscription)
}

// review sets q.enabled after the wanted keys or the subscription have changed.
func (q *followUpQueue) review(subscription []string) {
	q.enabled = false
	for _, keys := range q.wanted {
		if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(subscription, key) }) {
			q.enabled = true
		}
	}
}

// followUpsWaiting returns how many follow-ups are to be sent.
func (c *Cache) followUpsWaiting() int {
	switch {
	case !c.followUps.enabled:
		return 0
	case c.current != nil && c.current.record.followUp != nil:
		return c.followUps.list.Len() - 1 // it stays queued until it ends, in case it must go again
	default:
		return c.followUps.list.Len()
	}
}
