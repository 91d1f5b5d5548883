package bouncer

import "time"

// after runs f as the network's owner once d has passed, unless the owner has
// called cancel or the network has stopped by then.
func (n *network) after(d time.Duration, f func()) (cancel func()) {
	if n.timers == nil {
		return func() {}
	}
	var timer *time.Timer
	cancel = func() {
		timer.Stop()
		delete(n.timers, timer)
	}
	timer = time.AfterFunc(d, func() {
		n.do(func() {
			if n.timers[timer] {
				cancel()
				f()
			}
		})
	})
	n.timers[timer] = true
	return cancel
}

func (n *network) stopTimers() {
	for timer := range n.timers {
		timer.Stop()
	}
	n.timers = nil
}

// signal wakes whoever waits on c, which has room for one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
