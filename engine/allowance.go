package engine

import (
	"cmp"
	"time"

	"example.com/sluice/metadata"
)

// An allowance mirrors a server's throttle, to predict when it would hold a line back.
type allowance interface {
	// spend counts a line that was sent.
	spend(charge)
	// nextUser returns from when the user's next line may go. A server that
	// only delays sets no limit here: the window already follows its pace.
	nextUser(now time.Time, next charge) time.Time
	// nextSpare returns from when a background line will delay none of the
	// user's, given when the last one went.
	nextSpare(now, lastSpare time.Time) time.Time
}

// A charge is a line as a throttle sees it.
type charge struct {
	command         string
	bytes, tagBytes int
	at              time.Time
}

var fenceCharge = charge{command: "PING", bytes: 20}

// knownAllowances holds the default throttle of each server, by the name that
// begins its version in 004. Each is given the lines sent to register.
var knownAllowances = map[string]func(registration []charge) allowance{
	"ergo": func([]charge) allowance {
		return &ergoAllowance{free: map[string]int{"WHO": 4, "CHATHISTORY": 16, "MONITOR": 1}}
	},
	"unrealircd": func(registration []charge) allowance {
		return owing(registration, debt{spare: 3 * time.Second, cost: func(c charge) time.Duration {
			cost := time.Duration(1+c.bytes/90+c.tagBytes/90) * time.Second
			if c.command == "NICK" {
				cost += 3 * time.Second
			}
			return cost
		}})
	},
	// InspIRCd can be set to drop a client at its limit of 10 instead of
	// stalling it, and charges WHO by the row, so the user stays below it too.
	"inspircd": func(registration []charge) allowance {
		costs := map[string]int{"JOIN": 2, "TOPIC": 2, "WHOIS": 2, "WHO": 2, "NICK": 4, "PART": 5}
		return owing(registration, debt{limit: 8 * time.Second, spare: 3 * time.Second, cost: func(c charge) time.Duration {
			return time.Duration(cmp.Or(costs[c.command], 1)) * time.Second
		}})
	},
	"ngircd": func(registration []charge) allowance {
		return owing(registration, debt{cost: func(c charge) time.Duration {
			switch c.command {
			case "WHO", "MODE", "NAMES", "TOPIC":
				return time.Second
			default:
				return max(time.Second/3, time.Duration(c.bytes)*time.Second/256)
			}
		}})
	},
}

// unknownAllowance lets the drip run at its fastest, and leaves the rest to the
// window and to the time that replies take.
func unknownAllowance() allowance { return evenAllowance(20, metadata.Interval) }

func evenAllowance(burst int, every time.Duration) allowance {
	return &debt{
		limit: time.Duration(burst) * every,
		spare: time.Duration(burst/2) * every,
		cost:  func(charge) time.Duration { return every },
	}
}

// debt is the usual throttle: each line adds to a debt that drains in real time.
type debt struct {
	cost func(charge) time.Duration
	// limit is the most that the user's lines may owe, or zero for no limit.
	limit time.Duration
	// spare is the most that may be owed when a background line goes.
	spare time.Duration
	paid  time.Time // when the debt reaches zero
}

func owing(charges []charge, d debt) allowance {
	for _, c := range charges {
		d.spend(c)
	}
	return &d
}

func (d *debt) spend(c charge) { d.paid = later(d.paid, c.at).Add(d.cost(c)) }

func (d *debt) nextUser(now time.Time, next charge) time.Time {
	if d.limit == 0 {
		return now
	}
	return later(now, d.paid.Add(min(d.cost(next)-d.limit, 0)))
}

func (d *debt) nextSpare(now, _ time.Time) time.Time { return later(now, d.paid.Add(-d.spare)) }

// Ergo lets a burst through and then spaces commands out. The burst returns
// only after a silence, so even a slow steady drip would use it up for good.
const (
	ergoBurst   = 5
	ergoSpacing = 500 * time.Millisecond
	ergoSilence = 2*time.Second + 100*time.Millisecond // with a margin for jitter on the way
	// ergoSpare is how much of a burst background work may take.
	ergoSpare = 2
	// ergoStarved is how long background work waits on a user who is never silent.
	ergoStarved = 5 * time.Second
)

type ergoAllowance struct {
	used int            // of the burst; above ergoBurst, commands are being spaced
	last time.Time      // when the server takes up our latest command
	free map[string]int // commands that are not counted the first few times
}

func (e *ergoAllowance) spend(c charge) {
	if e.free[c.command] > 0 {
		e.free[c.command]--
		return
	}
	if c.at.Sub(e.last) >= ergoSilence {
		e.used = 0
	}
	e.used++
	if e.used > ergoBurst {
		e.last = later(c.at, e.last.Add(ergoSpacing))
	} else {
		e.last = c.at
	}
}

func (e *ergoAllowance) nextUser(now time.Time, _ charge) time.Time { return now }

func (e *ergoAllowance) nextSpare(now, lastSpare time.Time) time.Time {
	if e.used < ergoSpare {
		return now
	}
	// With the burst gone anyway, the moment just after the user's last line is
	// the one least likely to collide with their next.
	gap := e.last.Add(ergoSpacing)
	if e.used >= ergoBurst && e.last.Sub(lastSpare) >= ergoStarved && now.Sub(gap) < ergoSpacing/10 {
		return later(now, gap)
	}
	return later(now, e.last.Add(ergoSilence))
}
