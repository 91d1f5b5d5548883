package metadata

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Snapshot is what a [Cache] knows of one connection, as plain data for a Cache in another
// process to go on from. It leaves out the saved profiles, and who has asked for what.
// Fields may be added to it, but the name and meaning of each stay.
type Snapshot struct {
	Dialect      Dialect
	Subscription []string
	Profiles     []ProfileSnapshot
	// Drip names those who are to be looked up, in order.
	Drip []string
	// Early holds the profiles of those whom NAMES has yet to introduce, in Joining channels.
	Early   map[string]Profile
	Joining int
}

// A ProfileSnapshot is the profile of a person or channel in a [Snapshot].
type ProfileSnapshot struct {
	Name    string
	Profile Profile
	// Answered is when a lookup last was, Watched whether the subscription then
	// covered its subject, and Partial whether only a SYNC has answered.
	Answered         time.Time
	Watched, Partial bool
	// Restored is set for a saved profile that no lookup has confirmed.
	Restored bool
	// Misses counts the lookups that have failed in a row, the last with Error. The next waits for RetryAt.
	Misses  uint8
	Error   string
	RetryAt time.Time
}

// Snapshot returns a copy of what the cache knows. A lookup that is in flight counts as still to be sent.
func (c *Cache) Snapshot() Snapshot {
	s := Snapshot{Dialect: c.dialect, Subscription: slices.Clone(c.subscription), Early: maps.Clone(c.early.byNick), Joining: c.early.joining}
	for _, r := range c.records {
		p := ProfileSnapshot{
			Name: r.subject.Name(), Profile: r.profile, Answered: r.answered, Watched: r.watched, Partial: r.partial, Restored: r.restored,
			Misses: r.misses, RetryAt: r.retryAt,
		}
		if r.lastErr != nil {
			p.Error = r.lastErr.Error()
		}
		s.Profiles = append(s.Profiles, p)
	}
	slices.SortFunc(s.Profiles, func(a, b ProfileSnapshot) int { return strings.Compare(a.Name, b.Name) })
	if c.current != nil {
		s.Drip = append(s.Drip, c.current.record.subject.Name())
	}
	for entry := c.drip.Front(); entry != nil; entry = entry.Next() {
		s.Drip = append(s.Drip, entry.Value.(*record).subject.Name())
	}
	return s
}

// Restore fills a new Cache from a snapshot, once its state has been restored. It reports nothing to the hooks.
func (c *Cache) Restore(s Snapshot) {
	c.SetDialect(s.Dialect)
	c.SetSubscription(s.Subscription)
	c.early = earlyProfiles{byNick: maps.Clone(s.Early), joining: s.Joining}
	for _, p := range s.Profiles {
		if subject := c.state.Subject(p.Name); subject != nil {
			r := c.recordOf(subject)
			r.profile, r.answered, r.watched, r.partial, r.restored = p.Profile, p.Answered, p.Watched, p.Partial, p.Restored
			if p.Error != "" {
				r.misses, r.lastErr, r.retryAt = p.Misses, errors.New(p.Error), p.RetryAt
			}
		}
	}
	for _, name := range s.Drip {
		if subject := c.state.Subject(name); subject != nil && c.dialect != None {
			c.enqueue(c.recordOf(subject), request{})
		}
	}
}
