package metadata

import (
	"slices"

	"example.com/sluice/ircstate"
)

// An ownership says whether a saved profile belongs to the present holder of its nick.
type ownership uint8

const (
	ownerUnknown ownership = iota
	samePerson
	otherPerson
)

func addressOf(p *ircstate.Person) string {
	user, host := p.UserHost()
	if user == "" {
		return ""
	}
	return user + "@" + host
}

func (s *Saved) ownedBy(subject ircstate.Subject) ownership {
	p, ok := subject.(*ircstate.Person)
	if !ok {
		return samePerson
	}
	account, knowAccount := p.Account()
	realname, knowRealname := p.Realname()
	address := addressOf(p)
	switch {
	case s.Account != "" && knowAccount && account == s.Account:
		return samePerson
	case s.Account != "" && knowAccount:
		return otherPerson
	case address == "", !knowRealname && (s.Account != "" || s.Realname != ""):
		return ownerUnknown // until WHO
	case address != s.Address, s.Realname != "" && realname != s.Realname:
		return otherPerson
	default:
		return samePerson
	}
}

// SavedProfile returns the saved profile of a nick, a channel or [Own]. Unless we
// are offline, someone else may hold that nick by now.
func (c *Cache) SavedProfile(name string) Profile {
	if s := c.saved.get(name); s != nil {
		return s.Profile
	}
	return nil
}

// MatchSaved gives a subject their saved profile, or removes one that proves not to be theirs.
// Call it when more has been learned about who they are.
func (c *Cache) MatchSaved(subject ircstate.Subject) {
	r := c.records[subject]
	s := c.saved.get(subject.Name())
	switch {
	case c.isSelf(subject):
	case r != nil && !r.restored && (len(r.profile) > 0 || !r.answered.IsZero()):
		c.save(r)
		c.retractStale(r)
	case s == nil:
		if r != nil {
			c.retractStale(r)
		}
	case s.ownedBy(subject) == samePerson:
		r = c.recordOf(subject)
		r.restored = true
		c.set(r, s.Profile)
	case s.ownedBy(subject) == otherPerson:
		if r != nil {
			r.profile, r.restored = nil, false
		}
		c.retract(subject.Name(), s)
	}
}

// MatchSavedMembers is [Cache.MatchSaved] for each member of a channel.
func (c *Cache) MatchSavedMembers(channel *ircstate.Channel) {
	if len(c.records) == 0 && c.saved.empty() {
		return // as on every server without metadata
	}
	for member := range channel.Members() {
		c.MatchSaved(member.Person)
	}
}

// inherit returns the profile to which a pushed update of r applies, which is the saved one if that is theirs.
func (c *Cache) inherit(r *record) Profile {
	s := c.saved.get(r.subject.Name())
	if s == nil || len(r.profile) > 0 || !r.answered.IsZero() || c.isSelf(r.subject) {
		return r.profile
	}
	if s.ownedBy(r.subject) != samePerson {
		r.stale = s.Profile
		return nil
	}
	r.restored = true
	return s.Profile
}

// retractStale deletes the keys of an earlier profile that the pushes did not overwrite.
func (c *Cache) retractStale(r *record) {
	updates := slices.DeleteFunc(r.profile.diff(r.stale), func(u Update) bool { return !u.Deleted })
	r.stale = nil
	if len(updates) > 0 {
		c.hooks.Changed(Change{Target: r.subject.Name(), Updates: updates, Profile: r.profile})
	}
}

// retract drops a saved profile, and tells those who may still show it.
func (c *Cache) retract(name string, s *Saved) {
	c.saved.drop(name)
	c.hooks.Changed(Change{Target: name, Updates: Profile(nil).diff(s.Profile)})
}

// handleJoin takes a live JOIN. Someone who was in none of our channels may have only just
// connected, so having the same host does not show that they own the saved profile.
func (c *Cache) handleJoin(p *ircstate.Person) {
	if c.records[p] == nil {
		c.saved.dropAnonymous(p.Name())
	}
	c.MatchSaved(p)
}

func (c *Cache) handleNick(p *ircstate.Person, oldNick string) {
	if p == c.state.Self() {
		return
	}
	if !c.state.Equal(oldNick, p.Name()) {
		c.saved.drop(oldNick)
		c.saved.drop(p.Name())
	}
	c.resave(p)
}

// resave saves p's profile again, with their current account, address and real name.
func (c *Cache) resave(p *ircstate.Person) {
	if r := c.records[p]; r != nil && len(r.profile) > 0 {
		c.save(r)
	}
}

func (c *Cache) save(r *record) {
	s := Saved{Name: r.subject.Name(), Profile: r.profile}
	switch p, isPerson := r.subject.(*ircstate.Person); {
	case p == c.state.Self():
		s.Name = Own
	case isPerson:
		s.Address = addressOf(p)
		if s.Address == "" {
			return // we could not recognise them later
		}
		s.Account, _ = p.Account()
		s.Realname, _ = p.Realname()
	}
	c.saved.put(s)
}
