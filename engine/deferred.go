package engine

import (
	"slices"
	"time"
)

// maxDeferred bounds the requests that wait out a delay. Past it, a refusal is final.
const maxDeferred = 256

// A deferral is a request that the server has told us to send later.
type deferral struct {
	request *request
	until   time.Time
}

func (c *Core) deferRequest(r *request, wait time.Duration) {
	if len(c.pace.deferred) < maxDeferred {
		c.pace.deferred = append(c.pace.deferred, deferral{r, c.now.Add(wait)})
	}
}

func (c *Core) deferredDeadline() time.Time {
	var next time.Time
	for _, d := range c.pace.deferred {
		next = sooner(next, d.until)
	}
	return next
}

func (c *Core) resumeDeferred() {
	c.pace.deferred = slices.DeleteFunc(c.pace.deferred, func(d deferral) bool {
		if !c.due(d.until) {
			return false
		}
		if !c.addChore(d.request) {
			c.abandon(d.request, ErrQueueFull)
		}
		return true
	})
}
