package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/flood"
	"example.com/sluice/wire"
)

// maxHeld bounds how many held targets the search for a request that may go passes over.
const maxHeld = 32

// targetState is what the scheduler knows of a server's limit on new targets.
type targetState struct {
	// lastAccepted is the case-folded target of the last message that the server took, which is not new to it.
	lastAccepted string
	// pausedUntil is when a line to a new target stops being at risk of getting no answer.
	pausedUntil time.Time
}

// A hold is why a request cannot go yet.
type hold struct {
	// until is when it ends, or zero if it ends with a reply.
	until time.Time
	// long is set if it can take minutes, as when the server has asked for the wait.
	long bool
}

// planQueue returns the first request of q that may go, and whether any waits other than on a long hold.
//
// What concerns one target stays in order. A message may overtake those to
// other targets, so that a paste does not hold up another conversation. Any
// other command overtakes only what is on a long hold.
func (c *Core) planQueue(q *queue, l load) (next step, waiting bool) {
	next = noStep
	var held []string
	passed := 0
	for _, r := range q.requests {
		m := &r.lines[0]
		if r.lane == choreLane && r.notBefore.After(c.now) { // background work has no order
			next = next.or(step{r.lane, r, r.notBefore})
			continue
		}
		if c.namesAny(m, held) {
			continue
		}
		if waiting && !wire.IsChat(m.Command) || passed == maxHeld {
			break
		}
		line := c.floodLine(m)
		h := c.holdOf(r, line, l)
		if !h.until.IsZero() {
			next = next.or(c.admit(step{r.lane, r, h.until}, line, l))
		}
		if c.due(h.until) {
			return next, true
		}
		waiting = waiting || !h.long
		if !h.long && !wire.IsChat(m.Command) {
			break
		}
		held, passed = append(held, c.orderKeys(&r.command)...), passed+1
	}
	return next, waiting
}

// orderKeys returns the names within which m keeps its order: its targets, or else its command.
func (c *Core) orderKeys(m *ircmsg.Message) []string {
	if m.Command == "AWAY" || len(m.Params) == 0 {
		return []string{m.Command}
	}
	keys := strings.Split(m.Params[0], ",")
	for i, key := range keys {
		_, keys[i] = c.state.ISupport().SplitStatus(key)
	}
	return keys
}

func (c *Core) namesAny(m *ircmsg.Message, keys []string) bool {
	if len(keys) == 0 {
		return false
	}
	return slices.Contains(keys, wire.Param(m, 0)) || slices.ContainsFunc(c.orderKeys(m), func(name string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return c.state.Equal(key, name) })
	})
}

func (c *Core) holdOf(r *request, line flood.Line, l load) hold {
	m := &r.lines[0]
	switch {
	case r.notBefore.After(c.now):
		return hold{until: r.notBefore, long: true}
	case m.Command == "JOIN" && !r.own:
		return c.joinHold()
	case m.Command != "PART" && !r.own && c.joins.isQueued(c.state.Fold(c.targetOf(m))):
		return hold{long: true}
	case m.Command == "PART" && c.mayBeResent(c.targetOf(m)):
		return hold{}
	case line.Target == "":
		return hold{until: c.now}
	}
	model, at := c.pace.model, c.now
	maybeNew := model.NewTargets && line.Target != c.pace.targets.lastAccepted
	if maybeNew {
		at = later(at, c.pace.targets.pausedUntil)
	}
	// A line that may be dropped goes alone, so that a refusal can only mean that line, and none overtakes it.
	if (maybeNew || model.MayDrop(line)) && !c.pongs.missed() && (maybeNew && l.busy[joinLane] || c.isUnconfirmed(line.Target)) {
		return hold{}
	}
	return hold{until: later(at, model.NextToTarget(c.now, line))}
}

// mayBeResent reports whether a message to target is in flight that the server may yet drop.
func (c *Core) mayBeResent(target string) bool {
	key := c.state.Fold(target)
	return !c.pongs.missed() && c.isUnconfirmed(key) && c.pace.model.MayDrop(flood.Line{Command: "PRIVMSG", Target: key, Privileged: c.privileged(key)})
}

func (c *Core) isUnconfirmed(target string) bool {
	return slices.ContainsFunc(c.flights, func(f *flight) bool {
		return wire.IsChat(f.command) && (!f.read || f.throttled != nil) && c.state.Equal(f.subject, target)
	})
}

// targetOf returns the first channel or nick that m names, without a STATUSMSG prefix.
func (c *Core) targetOf(m *ircmsg.Message) string {
	target, _, _ := strings.Cut(wire.Param(m, 0), ",")
	_, target = c.state.ISupport().SplitStatus(target)
	return target
}

// privileged reports whether the server lets our messages to a case-folded target skip its limit.
func (c *Core) privileged(target string) bool {
	if strings.Contains(c.state.UserModes(), "o") || c.family.OwnsChannel(c.state.Fold(c.Nick()), target) {
		return true
	}
	if channel := c.state.Channel(target); channel != nil {
		member, _ := channel.Member(c.state.Self())
		return member.Prefixes != ""
	}
	return false
}

// countOthers counts someone else's message towards its channel's limit, which we share.
func (c *Core) countOthers(in *incoming) {
	if in.Own || c.pace.model == nil || !c.pace.model.Sending(c.now) {
		return
	}
	if channel := c.state.Channel(in.Channels[0]); channel != nil {
		if member, _ := channel.Member(c.state.Person(in.Nick())); member.Prefixes == "" {
			c.pace.model.Heard(c.now, c.state.Fold(channel.Name()))
		}
	}
}
