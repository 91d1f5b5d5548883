package flood

import (
	"maps"
	"time"

	"example.com/sluice/internal/delay"
)

// A Rate is a burst of lines, and then one at each interval.
type Rate struct {
	Burst int
	Every time.Duration
}

// maxYield is how many intervals other people's messages can add to the wait
// between two of ours. On a large network most of them come through other
// servers and do not count, so a busy channel must not silence us.
const maxYield = 2

// targets follows the count of messages that a server keeps for each target.
type targets struct {
	counts map[string]count
	// drained is when the last of the counts reaches zero.
	drained time.Time
}

type count struct {
	lastSent time.Time
	drained  time.Time
}

func (t *targets) active(now time.Time) bool { return t.drained.After(now) }

func (t *targets) sent(now time.Time, target string, rate Rate) {
	if t.counts == nil {
		t.counts = map[string]count{}
	}
	maps.DeleteFunc(t.counts, func(_ string, c count) bool { return !c.drained.After(now) })
	t.set(target, count{lastSent: now, drained: delay.Later(t.counts[target].drained, now).Add(rate.Every)})
}

func (t *targets) heard(now time.Time, target string, rate Rate) {
	c := t.counts[target]
	if raised := c.drained.Add(rate.Every); c.drained.After(now) && raised.Sub(c.lastSent) <= time.Duration(rate.Burst+maxYield)*rate.Every {
		t.set(target, count{lastSent: c.lastSent, drained: raised})
	}
}

func (t *targets) set(target string, c count) {
	t.counts[target], t.drained = c, delay.Later(t.drained, c.drained)
}

func (t *targets) next(now time.Time, target string, rate Rate) time.Time {
	if c, ok := t.counts[target]; ok {
		return delay.Later(now, c.drained.Add(-time.Duration(rate.Burst-1)*rate.Every))
	}
	return now
}
