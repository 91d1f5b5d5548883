// Package metadata speaks the dialects of IRCv3 metadata, and keeps the
// profiles of one network's people and channels.
//
// Profiles are filled lazily. A server pushes the subscribed keys by itself;
// beyond that a person is looked up only when they first speak, are reported
// visible or are asked for, through a first-in first-out queue called the
// drip. An answer stays valid for as long as the subscription covers it.
//
// The [Cache] decides whom to look up. When to send is up to its owner, which
// takes lookups with [Cache.Begin] and reports on them with [Cache.Finish].
// When [Cache.SyncDue] names a channel, one SYNC can answer many lookups, and
// the owner may use [Cache.BeginSync] and [Cache.FinishSync] for that turn.
//
// # Concurrency
//
// A Cache has no goroutine or clock, and belongs to whoever owns its state.
// Profiles and the values passed to hooks are never modified afterwards.
package metadata

import (
	"container/list"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// A Change reports new values in a profile.
type Change struct {
	// Target is a nick or a channel.
	Target string
	// Updates holds only what differs from before.
	Updates []Update
	// Profile is the whole result.
	Profile Profile
	// Askers lists those who are about to get the same profile as an [Answer].
	Askers []Asker
}

// Hooks are how a Cache reports. All must be set, and none may call the Cache.
type Hooks struct {
	// Changed reports each change to a profile.
	Changed func(Change)
	// Answered reports the end of a lookup that was in flight or awaited.
	Answered func(Answer)
	// Saved reports an entry to write to disk, or to delete if its profile is empty.
	Saved func(Saved)
}

// A Cache holds the profiles of one network, and queues the lookups that fill them. Make one with [NewCache].
type Cache struct {
	state *ircstate.Tracker
	hooks Hooks
	rand  *rand.Rand

	dialect      Dialect
	subscription []string

	// records is keyed by the state's own pointers, so a profile follows a nick
	// change and is deleted with the person.
	records map[ircstate.Subject]*record
	early   earlyProfiles
	saved   savedProfiles

	drip      list.List // of *record
	current   *lookup
	followUps followUpQueue
	syncs     syncState
}

// A record is the profile of one person or channel, and the state of its lookup.
type record struct {
	subject ircstate.Subject
	profile Profile
	// restored is set while the profile is a saved one that no lookup has confirmed.
	restored bool
	// stale is a saved profile of the same nick that was not restored, and that callers may still show.
	stale Profile

	answered time.Time // of the last answer; zero if there is none
	watched  bool      // whether the subscription covered the subject then
	partial  bool      // whether only a SYNC has answered, which gives the subscribed keys alone

	misses  uint8 // failed lookups in a row
	lastErr error
	retryAt time.Time

	dripEntry *list.Element // nil unless it waits in the drip
	requests  []request
	countedIn []*syncSchedule // those whose waiting count includes it
	followUp  *list.Element   // nil unless it waits in the queue of follow-ups
}

// NewCache returns a cache of the people and channels in state, which starts
// from what an earlier one saved. The owner must pass every call of
// [ircstate.Options.OnEnd] to [Cache.End].
func NewCache(state *ircstate.Tracker, saved []Saved, jitter *rand.Rand, hooks Hooks) *Cache {
	c := &Cache{
		state: state, hooks: hooks, rand: jitter,
		records:   map[ircstate.Subject]*record{},
		syncs:     syncState{schedules: map[*ircstate.Channel]*syncSchedule{}},
		followUps: followUpQueue{wanted: map[Asker][]string{}},
	}
	c.saved.load(saved, hooks.Saved)
	return c
}

// Dialect returns the dialect in use.
func (c *Cache) Dialect() Dialect { return c.dialect }

// SetDialect sets the dialect that the server speaks. A change ends the subscription,
// invalidates earlier answers, and fails waiting lookups.
func (c *Cache) SetDialect(d Dialect) {
	if d == c.dialect {
		return
	}
	c.dialect = d
	c.SetSubscription(nil)
	c.early = earlyProfiles{}
	c.syncs.pending, c.syncs.pausedUntil = nil, time.Time{}
	if c.current != nil {
		c.endLookup(c.current.record, ErrUnsupported)
	}
	for c.drip.Len() > 0 {
		c.endLookup(c.drip.Front().Value.(*record), ErrUnsupported)
	}
	for _, r := range c.records {
		r.answered, r.partial = time.Time{}, false
		c.followUps.remove(r)
	}
	clear(c.syncs.schedules)
}

// SetSubscription says which keys the server keeps us up to date on.
func (c *Cache) SetSubscription(keys []string) {
	c.subscription = keys
	c.followUps.review(keys)
}

// Subscribed reports whether the server keeps us up to date on key.
func (c *Cache) Subscribed(key string) bool { return slices.Contains(c.subscription, key) }

// Profile returns what is held on a person or channel. It causes no lookup.
func (c *Cache) Profile(subject ircstate.Subject) Profile {
	if r := c.records[subject]; r != nil {
		return r.profile
	}
	return nil
}

// Handle updates the cache from a live message that the state has applied, with its effect
// there. It reports whether the message gave or deleted a key.
func (c *Cache) Handle(now time.Time, m *ircmsg.Message, effect ircstate.Effect) bool {
	sender := effect.Sender
	switch m.Command {
	case "PRIVMSG", "NOTICE":
		if sender != nil && sender != c.state.Self() && !c.queueIfNeeded(now, sender, request{}) {
			c.queueFollowUpIfNeeded(now, sender, request{})
		}
	case "JOIN":
		if sender == c.state.Self() {
			c.early.joining++
		} else if sender != nil {
			c.handleJoin(sender)
			if c.syncs.pending != nil && c.state.Equal(wire.Param(m, 0), c.syncs.pending.channel.Name()) {
				c.excludeFromSync(sender.Name())
			}
		}
	case "NICK":
		if sender != nil {
			c.handleNick(sender, m.Nick())
			c.excludeFromSync(m.Nick())
		}
	case "ACCOUNT", "CHGHOST", "SETNAME":
		c.resave(sender)
	case irc.RPL_ENDOFNAMES:
		c.applyEarlyProfiles()
	default:
		target, u, ok := c.dialect.ParseUpdate(m)
		if ok {
			c.handlePush(target, u)
			c.excludeFromSync(target)
		}
		return ok
	}
	return false
}

// End forgets a person or channel whose record in the state has ended.
func (c *Cache) End(subject ircstate.Subject, why ircstate.EndReason) {
	if channel, ok := subject.(*ircstate.Channel); ok {
		delete(c.syncs.schedules, channel)
	}
	r := c.records[subject]
	if why == ircstate.Departed || why == ircstate.Replaced && r != nil && len(r.profile) > 0 {
		c.saved.dropAnonymous(subject.Name())
	}
	switch {
	case r == nil:
	case why == ircstate.Replaced:
		// Any answer still to come is about the new holder, so the lookup stays.
		c.announce(r, nil, nil)
		c.followUps.remove(r)
		*r = record{subject: subject, dripEntry: r.dripEntry, requests: r.requests, countedIn: r.countedIn}
	default:
		c.endLookup(r, ErrGone)
		delete(c.records, subject)
	}
}

func (c *Cache) recordOf(subject ircstate.Subject) *record {
	r := c.records[subject]
	if r == nil {
		r = &record{subject: subject}
		c.records[subject] = r
	}
	return r
}

func (c *Cache) subjectOf(target string) ircstate.Subject {
	if target == "*" {
		return c.state.Self()
	}
	return c.state.Subject(target)
}

// getOrAddPerson returns the holder of nick, or a nil Subject if it cannot be a nick.
func (c *Cache) getOrAddPerson(nick string) ircstate.Subject {
	if p := c.state.GetOrAddPerson(nick); p != nil {
		return p
	}
	return nil
}

func (c *Cache) isSelf(subject ircstate.Subject) bool { return subject == c.state.Self() }

func (c *Cache) isNonMember(subject ircstate.Subject) bool {
	p, isPerson := subject.(*ircstate.Person)
	return isPerson && c.state.IsNonMember(p)
}

// handlePush applies an update that is not the reply to a lookup.
func (c *Cache) handlePush(target string, u Update) {
	subject := c.subjectOf(target)
	if subject == nil && c.state.Recover && c.early.joining == 0 {
		subject = c.getOrAddPerson(target)
	}
	// NAMES may be about to show that a non-member's nick has a new holder.
	if subject != nil && (c.early.joining == 0 || !c.isNonMember(subject)) {
		r := c.recordOf(subject)
		c.set(r, c.inherit(r).with(u))
		return
	}
	c.early.add(c.state.Fold(target), u)
}

// applyEarlyProfiles gives the early profiles to the people whom NAMES has introduced.
func (c *Cache) applyEarlyProfiles() {
	early := c.early.endNames()
	for _, nick := range slices.Sorted(maps.Keys(early)) {
		if p := c.state.Person(nick); p != nil {
			r := c.recordOf(p)
			profile := c.inherit(r)
			for _, entry := range early[nick] {
				profile = profile.with(Update{Entry: entry})
			}
			c.set(r, profile)
		}
	}
}

// set gives r a new profile, and reports and saves what differs.
func (c *Cache) set(r *record, profile Profile) {
	c.announce(r, profile, nil)
	c.save(r)
}

func (c *Cache) announce(r *record, profile Profile, askers []Asker) {
	if updates := profile.diff(r.profile); len(updates) > 0 {
		r.profile = profile
		c.hooks.Changed(Change{Target: r.subject.Name(), Updates: updates, Profile: profile, Askers: askers})
	}
}
