package engine

import (
	"maps"
	"slices"
	"time"
)

// A joinsSnapshot is the part of a [snapshot] that has the joins which are not complete.
type joinsSnapshot struct {
	// Joins begins with those that are queued, in order.
	Joins                          []joinSnapshot
	GiveUpAt, PausedUntil, RetryAt time.Time
	Retries                        int
	Redirects                      []redirectSnapshot
}

var joinStateNames = []string{joinQueued: "queued", joinSent: "sent", joinListing: "listing", joinRefused: "refused"}

type joinSnapshot struct {
	Name, Key, State             string
	Command                      pendingRef
	ByCaller, Abandoned, Invited bool
	NotBefore                    time.Time
	Silences                     int
}

type redirectSnapshot struct {
	Wanted, Name string
	Renamed      bool
}

func (jn *joiner) snapshot(pending []*pendingCommand) joinsSnapshot {
	q := &jn.queue
	s := joinsSnapshot{GiveUpAt: q.giveUpAt, PausedUntil: q.pausedUntil, RetryAt: q.retryAt, Retries: q.retries}
	left := maps.Clone(q.all)
	add := func(j *join) {
		delete(left, j.key)
		s.Joins = append(s.Joins, joinSnapshot{
			Name: j.Name, Key: j.Key, State: joinStateNames[j.state], Command: refTo(pending, j.pending),
			ByCaller: j.byCaller, Abandoned: j.abandoned, Invited: j.invited, NotBefore: j.notBefore, Silences: j.silences,
		})
	}
	for _, j := range slices.Concat(q.queued, q.group) {
		if left[j.key] == j {
			add(j)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(left)) {
		add(left[key])
	}
	for _, key := range slices.Sorted(maps.Keys(jn.wanted.redirects)) {
		to := jn.wanted.redirects[key]
		s.Redirects = append(s.Redirects, redirectSnapshot{jn.wanted.origins[jn.wanted.mapping.Fold(to.name)], to.name, to.why == renamed})
	}
	return s
}

func (jn *joiner) restore(s joinsSnapshot, pending []*pendingCommand) {
	jn.wanted.remap()
	for _, r := range s.Redirects {
		why := forwarded
		if r.Renamed {
			why = renamed
		}
		jn.wanted.link(r.Wanted, r.Name, why)
	}
	q := &jn.queue
	jn.allowed, q.giveUpAt, q.pausedUntil, q.retryAt, q.retries = true, s.GiveUpAt, s.PausedUntil, s.RetryAt, max(s.Retries, 0)
	for _, saved := range s.Joins {
		j, made := q.get(jn.state.Fold(saved.Name), Channel{Name: saved.Name, Key: saved.Key})
		if !made {
			continue
		}
		j.state, j.byCaller, j.abandoned, j.invited = named[joinState](joinStateNames, saved.State), saved.ByCaller, saved.Abandoned, saved.Invited
		j.notBefore, j.silences, j.pending = saved.NotBefore, saved.Silences, saved.Command.in(pending)
		if j.pending == nil {
			j.pending = &pendingCommand{done: true}
		}
		switch j.state {
		case joinQueued:
			if q.queued = append(q.queued, j); j.invited {
				q.invited = append(q.invited, j)
			}
		case joinSent, joinListing:
			q.group = append(q.group, j)
		case joinRefused:
		}
	}
}
