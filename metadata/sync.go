package metadata

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// The size of a SYNC is the number of values that it may return: the channel's
// members times the subscribed keys.
const (
	// maxSyncSize keeps an answer to about 300 KB, at the usual 150 bytes a value.
	maxSyncSize = 2000

	// A SYNC must answer minSyncLookups, and one for each valuesPerLookup of its size.
	minSyncLookups  = 6
	valuesPerLookup = 100

	// The next SYNC of a channel waits minSyncGap, and gapPerValue for each value of its size.
	minSyncGap  = 2 * time.Second
	gapPerValue = 5 * time.Millisecond

	// syncPause is how long no SYNC follows one that was refused or ignored.
	syncPause = time.Hour
)

// A syncState holds the SYNC in flight, and when each channel may have its next.
type syncState struct {
	pending     *pendingSync
	schedules   map[*ircstate.Channel]*syncSchedule
	pausedUntil time.Time
}

// A syncSchedule holds what decides when one channel gets a SYNC.
type syncSchedule struct {
	// waiting counts the lookups in the drip that a SYNC would answer, of those
	// who were members when they were queued.
	waiting   int
	notBefore time.Time
	// postponedFor is the last wait after the server said to ask later, or zero after an answer.
	postponedFor time.Duration
}

// A pendingSync is the one SYNC in flight.
type pendingSync struct {
	channel *ircstate.Channel
	// targets holds the channel and its other members when the SYNC was sent, by folded name.
	targets map[string]*syncTarget
	// batched is set once the metadata batch has opened. Only that batch shows
	// that a key which the answer leaves out is not set.
	batched bool
	// retryAfter is set if the server said to ask later.
	retryAfter time.Duration
}

type syncTarget struct {
	subject ircstate.Subject
	rows    Profile
	// outdated is set if they changed nick, rejoined or changed a key since the
	// SYNC was sent. The server may have read their keys before that or after.
	outdated bool
}

// SyncDue returns the channel whose SYNC should take the next turn in the drip,
// or nil if that turn is for a LIST.
func (c *Cache) SyncDue(now time.Time) *ircstate.Channel {
	if c.drip.Len() < minSyncLookups || !c.canSync() || now.Before(c.syncs.pausedUntil) {
		return nil
	}
	head := c.drip.Front().Value.(*record)
	person, isPerson := head.subject.(*ircstate.Person)
	if !isPerson || slices.ContainsFunc(head.requests, func(req request) bool { return req.reason == refreshed }) {
		return nil
	}
	var best *ircstate.Channel
	most := minSyncLookups - 1
	for channel := range person.Channels() {
		schedule, size := c.syncs.schedules[channel], c.syncSize(channel)
		if schedule != nil && schedule.waiting > most && !now.Before(schedule.notBefore) &&
			size <= min(maxSyncSize, schedule.waiting*valuesPerLookup) {
			best, most = channel, schedule.waiting
		}
	}
	return best
}

// canSync reports whether a SYNC could tell us what lookups would. The legacy
// dialect never answers one, and Sluice answers with only what it already holds.
func (c *Cache) canSync() bool {
	return c.dialect != Legacy && len(c.subscription) > 0 && !c.state.ISupport().Has("SLUICE")
}

func (c *Cache) syncSize(channel *ircstate.Channel) int { return channel.Len() * len(c.subscription) }

func (s *syncState) scheduleOf(channel *ircstate.Channel) *syncSchedule {
	if s.schedules[channel] == nil {
		s.schedules[channel] = &syncSchedule{}
	}
	return s.schedules[channel]
}

// recount brings the channels' counts up to date after r's requests or its place in the drip changed.
func (s *syncState) recount(r *record) {
	person, isPerson := r.subject.(*ircstate.Person)
	switch {
	case !isPerson:
	case r.dripEntry == nil || !slices.ContainsFunc(r.requests, request.metBySync):
		for _, schedule := range r.countedIn {
			schedule.waiting--
		}
		r.countedIn = nil
	case r.countedIn == nil:
		for channel := range person.Channels() {
			schedule := s.scheduleOf(channel)
			schedule.waiting++
			r.countedIn = append(r.countedIn, schedule)
		}
	}
}

// BeginSync returns the SYNC of a channel that we are in. There is none if
// channel is nil, a SYNC is in flight or it would be of no use. The lookups
// keep their places in the drip until [Cache.FinishSync].
func (c *Cache) BeginSync(channel *ircstate.Channel) (command ircmsg.Message, ok bool) {
	if channel == nil || c.syncs.pending != nil || !c.canSync() {
		return command, false
	}
	targets := map[string]*syncTarget{c.state.Fold(channel.Name()): {subject: channel}}
	for member := range channel.Members() {
		if !c.isSelf(member.Person) {
			targets[c.state.Fold(member.Name())] = &syncTarget{subject: member.Person}
		}
	}
	c.syncs.pending = &pendingSync{channel: channel, targets: targets}
	return wire.New("METADATA", channel.Name(), "SYNC"), true
}

// CollectSync takes a reply to the SYNC in flight, the start of a batch
// included. It reports whether it has used m up. If not, m is for [Cache.Handle].
func (c *Cache) CollectSync(m *ircmsg.Message) bool {
	s := c.syncs.pending
	switch {
	case s == nil:
		return false
	case m.Command == "BATCH":
		s.batched = s.batched || wire.Param(m, 1) == "metadata"
		return true
	case m.Command == wire.RplMetadataSyncLater:
		s.retryAfter = ParseDelay(wire.Param(m, 2))
		return true
	}
	name, u, ok := c.dialect.ParseUpdate(m)
	target := s.targets[c.state.Fold(name)]
	if !ok || !s.batched || target == nil {
		return false
	}
	target.rows = target.rows.with(u)
	return true
}

// excludeFromSync keeps the SYNC in flight from answering for a name.
func (c *Cache) excludeFromSync(name string) {
	if c.syncs.pending == nil {
		return
	}
	if target := c.syncs.pending.targets[c.state.Fold(name)]; target != nil {
		target.outdated = true
	}
}

// FinishSync ends the SYNC in flight. If it failed, that counts against nobody:
// their lookups are still in the drip.
func (c *Cache) FinishSync(now time.Time, err error) {
	s := c.syncs.pending
	c.syncs.pending = nil
	if s == nil || c.state.Channel(s.channel.Name()) != s.channel {
		return // the dialect has changed, or we have left
	}
	schedule := c.syncs.scheduleOf(s.channel)
	gap := max(minSyncGap, time.Duration(c.syncSize(s.channel))*gapPerValue)
	refusal, refused := errors.AsType[*Error](err)
	if refused && refusal.Code == RateLimited {
		s.retryAfter = refusal.RetryAfter()
	}
	switch {
	case s.retryAfter > 0:
		schedule.postponedFor = min(max(s.retryAfter, gap, 2*schedule.postponedFor), syncPause)
		schedule.notBefore = now.Add(schedule.postponedFor)
	case refused && (refusal.Code == InvalidTarget || refusal.Code == NoPermission):
		schedule.notBefore = now.Add(syncPause)
	case err != nil || !s.batched:
		c.syncs.pausedUntil = now.Add(syncPause)
	default:
		schedule.notBefore, schedule.postponedFor = now.Add(gap), 0
		for _, name := range c.answerOrder(s) {
			if target := s.targets[name]; target != nil && !target.outdated && s.includes(target.subject) {
				c.acceptSynced(now, c.recordOf(target.subject), target.rows)
			}
			delete(s.targets, name)
		}
	}
}

// answerOrder returns the names in the drip and then all of s's targets, so
// that follow-ups keep the order of the lookups.
func (c *Cache) answerOrder(s *pendingSync) []string {
	var names []string
	for entry := c.drip.Front(); entry != nil; entry = entry.Next() {
		names = append(names, c.state.Fold(entry.Value.(*record).subject.Name()))
	}
	return append(names, slices.Sorted(maps.Keys(s.targets))...)
}

// includes reports whether subject is the channel, or still one of its members.
func (s *pendingSync) includes(subject ircstate.Subject) bool {
	person, isPerson := subject.(*ircstate.Person)
	_, isMember := s.channel.Member(person)
	return !isPerson || isMember
}

// acceptSynced takes rows as all the subscribed keys of r, and ends the requests that wanted no more.
func (c *Cache) acceptSynced(now time.Time, r *record, rows Profile) {
	held := c.inherit(r)
	if len(r.profile) == 0 && len(held) > 0 {
		r.stale = held // callers may still show it from the last connection
	}
	for _, entry := range held {
		if _, given := rows.Entry(entry.Key); !given && !c.Subscribed(entry.Key) {
			rows = rows.with(Update{Entry: entry})
		}
	}
	r.partial = r.partial || !r.fresh(now, unwatchedLife)
	r.answered, r.watched = now, true

	var met []request
	if r.dripEntry != nil {
		met = slices.DeleteFunc(slices.Clone(r.requests), func(req request) bool { return !req.metBySync() })
		r.requests = slices.DeleteFunc(r.requests, request.metBySync)
	}
	askers := askersOf(met)
	c.confirm(r, rows, askers)
	if len(met) == 0 {
		return
	}
	c.syncs.recount(r)
	if r.partial {
		c.followUps.add(r, request{})
	}
	if len(r.requests) == 0 {
		c.dequeue(r)
	}
	if len(r.requests) == 0 || len(askers) > 0 {
		c.hooks.Answered(Answer{Target: r.subject.Name(), Profile: r.profile, Askers: askers})
	}
}
