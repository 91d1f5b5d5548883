package engine

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
)

// MaxBacklog is how many events may wait for one subscriber.
const MaxBacklog = 1 << 16

// ErrSlowSubscriber ends a subscription that fell [MaxBacklog] events behind.
var ErrSlowSubscriber = errors.New("the subscriber fell too far behind")

type subscriber struct {
	// events is closed when it overflows.
	events     chan Event
	overflowed atomic.Bool
}

// Subscribe returns every event from now on, in order. Call it before
// [Client.Run] to miss none, and range over the result once.
//
// The sequence ends when ctx is done, or when Run has returned and the last
// event is taken. The connection never waits for a subscriber: one that falls
// [MaxBacklog] events behind is given those, then [ErrSlowSubscriber], and no
// more. That is the only error.
func (c *Client) Subscribe(ctx context.Context) iter.Seq2[Event, error] {
	s := &subscriber{events: make(chan Event, MaxBacklog)}
	c.Do(func(*Core) { c.subscribers = append(c.subscribers, s) })
	unsubscribe := func() {
		c.Do(func(*Core) {
			c.subscribers = slices.DeleteFunc(c.subscribers, func(other *subscriber) bool { return other == s })
		})
	}
	stop := context.AfterFunc(ctx, unsubscribe)
	return func(yield func(Event, error) bool) {
		defer stop()
		defer unsubscribe()
		for ctx.Err() == nil {
			select {
			case e, ok := <-s.events:
				if !ok {
					yield(nil, ErrSlowSubscriber)
					return
				}
				if !yield(e, nil) {
					return
				}
			case <-c.stopped:
				if len(s.events) == 0 && !s.overflowed.Load() {
					return
				}
			case <-ctx.Done():
			}
		}
	}
}

// publish gives e to each subscriber, and drops those who have no room for it.
func (c *Client) publish(e Event) {
	c.subscribers = slices.DeleteFunc(c.subscribers, func(s *subscriber) bool {
		select {
		case s.events <- e:
			return false
		default:
			s.overflowed.Store(true)
			close(s.events)
			return true
		}
	})
}
