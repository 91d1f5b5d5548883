package engine

import "time"

// Tick moves the clock and does what has fallen due.
func (c *Core) Tick(now time.Time) {
	c.now = now
	if c.phase != ready {
		c.expireQueued()
	}
	if c.phase == offline {
		return
	}
	c.tickLink()
	c.tickLogin()
	c.tickNick()
	c.tickMonitor()
	c.tickIdentify()
	c.tickStartup()
	c.tickJoins()
	c.applyWho(c.who.Due(now))
	c.expireFlights()
	c.releaseHeld(false)
}

// Deadline returns when [Core.Tick] next has work, or the zero time if never.
func (c *Core) Deadline() time.Time {
	var next time.Time
	if c.phase != ready {
		next = c.queueDeadline()
	}
	if c.phase == offline || c.err != nil {
		return next
	}
	for _, t := range [...]time.Time{
		c.plan().at, c.linkDeadline(), c.login.deadline, c.identify.deadline, c.identify.retryAt, c.startup.resumeAt,
		c.nick.retryAt, c.monitor.pollAt, c.joins.giveUpAt, c.joins.retryAt, c.who.Deadline(), c.flightDeadline(), c.heldDeadline(),
	} {
		next = sooner(next, t)
	}
	return next
}

// sooner returns the earlier of two deadlines, where the zero time means never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// doubled returns a wait that starts at first and has doubled n times, up to last.
func doubled(first, last time.Duration, n int) time.Duration {
	const enough = 16 // and too few to overflow
	return min(first<<min(n, enough), last)
}

// due reports whether a deadline is set and has come.
func (c *Core) due(deadline time.Time) bool {
	return !deadline.IsZero() && !c.now.Before(deadline)
}
