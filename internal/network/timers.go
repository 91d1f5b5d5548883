package network

import (
	"time"
)

// timers holds a network's pending timers, so that they end with it.
type timers struct {
	running bool
	pending map[*time.Timer]struct{}
}

// After runs f, with the lock held, once d has passed, unless the network has
// stopped or cancel has been called. Call cancel with the lock held.
func (n Locked) After(d time.Duration, f func(Locked)) (cancel func()) {
	nw, t := n.Network, &n.timers
	if !t.running {
		return func() {}
	}
	var timer *time.Timer
	cancel = func() {
		timer.Stop()
		if delete(t.pending, timer); len(t.pending) == 0 {
			t.pending = nil // an idle network keeps no map
		}
	}
	timer = time.AfterFunc(d, func() {
		nw.Guard(func() {
			nw.Do(func(n Locked) {
				if _, due := t.pending[timer]; due {
					cancel()
					f(n)
				}
			})
		})
	})
	if t.pending == nil {
		t.pending = map[*time.Timer]struct{}{}
	}
	t.pending[timer] = struct{}{}
	return cancel
}

func (t *timers) stop() {
	for timer := range t.pending {
		timer.Stop()
	}
	*t = timers{}
}
