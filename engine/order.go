package engine

import (
	"time"

	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/flood"
	"example.com/sluice/wire"
)

// maxDelayedTargets bounds how many delayed targets the search for a request that may go passes over.
const maxDelayedTargets = 32

// A hold is why a request cannot go yet.
type hold struct {
	// until is when it ends, or zero if it ends with a reply.
	until time.Time
	// long is set if it can take minutes, as when the server has asked for the wait.
	long bool
}

// planQueue returns the first request of q that may go, and whether any waits other than on a long delay.
//
// What concerns one target stays in order. A message may overtake those to
// other targets, so that a paste does not hold up another conversation. Any
// other command overtakes only what is on a long delay.
func (s *scheduler) planQueue(q *queue, w window) (next step, waiting bool) {
	next = noStep
	var delayed []string
	passed := 0
	for _, r := range q.requests {
		m := &r.lines[0]
		if r.class == backgroundClass && r.notBefore.After(s.now) { // background work has no order
			next = next.or(step{r.class, r, r.notBefore})
			continue
		}
		if s.namesAny(m, delayed) {
			continue
		}
		if waiting && !wire.IsChat(m.Command) || passed == maxDelayedTargets {
			break
		}
		line := s.pacer.floodLine(m)
		d := s.holdOf(r, line, w)
		if !d.until.IsZero() {
			next = next.or(s.admit(step{r.class, r, d.until}, line, w))
		}
		if s.due(d.until) {
			return next, true
		}
		waiting = waiting || !d.long
		if !d.long && !wire.IsChat(m.Command) {
			break
		}
		delayed, passed = append(delayed, s.orderKeys(&r.command)...), passed+1
	}
	return next, waiting
}

func (s *scheduler) holdOf(r *request, line flood.Line, w window) hold {
	m := &r.lines[0]
	switch {
	case r.notBefore.After(s.now):
		return hold{until: r.notBefore, long: true}
	case m.Command == "JOIN" && !r.internal:
		return s.joins.hold()
	case m.Command != "PART" && !r.internal && s.joins.isQueued(s.state.Fold(s.targetOf(m))):
		return hold{long: true}
	case m.Command == "PART" && s.mayBeResent(s.targetOf(m)):
		return hold{}
	case line.Target == "":
		return hold{until: s.now}
	}
	model, at := s.pacer.model, s.now
	maybeNew := model.NewTargets && line.Target != s.pacer.lastTarget
	if maybeNew {
		at = delay.Later(at, s.pacer.newTargetAt)
	}
	// A line that may be dropped goes alone, so that a refusal can only mean that line, and none overtakes it.
	if (maybeNew || model.MayDrop(line)) && !s.pongs.missed() && (maybeNew && w.busy[joinClass] || s.tracker.isUnconfirmed(line.Target)) {
		return hold{}
	}
	return hold{until: delay.Later(at, model.NextToTarget(s.now, line))}
}

// mayBeResent reports whether a message to target is in flight that the server may yet drop.
func (s *scheduler) mayBeResent(target string) bool {
	key := s.state.Fold(target)
	return !s.pongs.missed() && s.tracker.isUnconfirmed(key) && s.pacer.model.MayDrop(flood.Line{Command: "PRIVMSG", Target: key, Privileged: s.pacer.privileged(key)})
}
