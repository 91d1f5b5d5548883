package quirks

import (
	"cmp"
	"time"

	"example.com/sluice/internal/flood"
)

// Fast is the throttle of a server that reads at no known pace. It lets the drip run at its fastest.
func Fast() flood.Throttle { return flood.Even(flood.Rate{Burst: 20, Every: 200 * time.Millisecond}) }

// SlowestBacklog returns the estimate of unread input for a server that may read as slowly as any.
func SlowestBacklog() *flood.Backlog { return &flood.Backlog{Cost: ircnetCost, Lag: 5 * time.Second} }

func penalty(background time.Duration, cost func(flood.Line) time.Duration) func() flood.Throttle {
	return func() flood.Throttle { return &flood.Penalty{Cost: cost, Background: background} }
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func ergoThrottle() flood.Throttle {
	return &flood.Fakelag{
		Rate:    flood.Rate{Burst: ErgoBurst, Every: 500 * time.Millisecond},
		Silence: 2100 * time.Millisecond, // with a margin for jitter on the way
		Free:    map[string]int{"WHO": 4, "CHATHISTORY": 16, "MONITOR": 1},
	}
}

var unrealThrottle = penalty(3*time.Second, func(l flood.Line) time.Duration {
	cost := seconds(1 + l.Bytes/90 + l.TagBytes/90)
	if l.Command == "NICK" {
		cost += 3 * time.Second
	}
	return cost
})

var inspircdCosts = map[string]int{"JOIN": 2, "TOPIC": 2, "WHOIS": 2, "WHO": 2, "NICK": 4, "PART": 5}

// InspIRCd can be set to drop a client at its limit of 10 instead of stalling
// it, and charges WHO by the row, so the user stays below the limit too.
func inspircdThrottle() flood.Throttle {
	return &flood.Penalty{Limit: 8 * time.Second, Background: 3 * time.Second, Cost: func(l flood.Line) time.Duration {
		return seconds(cmp.Or(inspircdCosts[l.Command], 1))
	}}
}

var ngircdThrottle = penalty(0, func(l flood.Line) time.Duration {
	switch l.Command {
	case "WHO", "MODE", "NAMES", "TOPIC":
		return time.Second
	default:
		return max(time.Second/3, seconds(l.Bytes)/256)
	}
})

// Solanum, ratbox and hybrid read a burst of 5 lines, and then 2 a second.
var ratboxThrottle = penalty(time.Second/2, func(flood.Line) time.Duration { return time.Second / 2 })

// ircu and IRCnet stop reading at 10 seconds of penalty.
func ircuCost(l flood.Line) time.Duration { return seconds(2 + (l.Bytes+l.TagBytes)/120) }

func ircnetCost(l flood.Line) time.Duration {
	cost := seconds(2 + (l.Bytes+l.TagBytes)/100)
	if l.Command == "NICK" || l.Command == "JOIN" {
		cost += 2 * time.Second
	}
	return cost
}
