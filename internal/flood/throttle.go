package flood

import (
	"time"

	"example.com/sluice/internal/delay"
)

// A Throttle models how fast a server reads one connection.
type Throttle interface {
	// Sent counts a line that has gone.
	Sent(now time.Time, line Line)
	// Next returns when the user's line may go. A server that only delays sets
	// no limit here, since waiting for its replies already follows its pace.
	Next(now time.Time, line Line) time.Time
	// NextBackground is [Model.NextBackground].
	NextBackground(now, last time.Time, bulk bool) time.Time
}

// A Penalty is the usual throttle: each line adds to a penalty that drains in real time.
type Penalty struct {
	Cost func(Line) time.Duration
	// Limit is the most that the user's lines may run up, or zero for no limit.
	Limit time.Duration
	// Background is the most penalty at which a background line goes.
	Background time.Duration

	drained time.Time // when the penalty reaches zero
}

// Even returns a throttle that lets a burst through, and then one line at each interval.
func Even(rate Rate) Throttle {
	return &Penalty{
		Limit:      time.Duration(rate.Burst) * rate.Every,
		Background: time.Duration(rate.Burst/2) * rate.Every,
		Cost:       func(Line) time.Duration { return rate.Every },
	}
}

// Sent implements [Throttle].
func (p *Penalty) Sent(now time.Time, line Line) {
	p.drained = delay.Later(p.drained, now).Add(p.Cost(line))
}

// Next implements [Throttle].
func (p *Penalty) Next(now time.Time, line Line) time.Time {
	if p.Limit == 0 {
		return now
	}
	return delay.Later(now, p.drained.Add(min(p.Cost(line)-p.Limit, 0)))
}

// NextBackground implements [Throttle].
func (p *Penalty) NextBackground(now, _ time.Time, _ bool) time.Time {
	return delay.Later(now, p.drained.Add(-p.Background))
}

// A Fakelag is Ergo's throttle, which lets a burst through and then spaces
// commands out. The burst returns only after a silence, so even a slow steady
// drip would use it up for good.
type Fakelag struct {
	Rate
	// Silence is how long the connection must be idle for the burst to return.
	Silence time.Duration
	// Free holds the commands that are not counted the first few times.
	Free map[string]int

	used int       // of the burst; above it, commands are being spaced
	last time.Time // when the server reads our latest command
}

const (
	// backgroundBurst is how much of a burst background work may take.
	backgroundBurst = 2
	// maxStarved is how long background work waits on a user who is never silent.
	maxStarved = 5 * time.Second
)

// Sent implements [Throttle].
func (f *Fakelag) Sent(now time.Time, line Line) {
	if f.Free[line.Command] > 0 {
		f.Free[line.Command]--
		return
	}
	if now.Sub(f.last) >= f.Silence {
		f.used = 0
	}
	f.used++
	if f.used > f.Burst {
		f.last = delay.Later(now, f.last.Add(f.Every))
	} else {
		f.last = now
	}
}

// Next implements [Throttle].
func (f *Fakelag) Next(now time.Time, _ Line) time.Time { return now }

// NextBackground implements [Throttle].
func (f *Fakelag) NextBackground(now, last time.Time, bulk bool) time.Time {
	if f.used < backgroundBurst || bulk && f.used < f.Burst-1 {
		return now
	}
	// With the burst gone anyway, the moment just after the user's last line is
	// the one least likely to collide with their next.
	gap := f.last.Add(f.Every)
	if f.used >= f.Burst && f.last.Sub(last) >= maxStarved && now.Sub(gap) < f.Every/10 {
		return delay.Later(now, gap)
	}
	return delay.Later(now, f.last.Add(f.Silence))
}
