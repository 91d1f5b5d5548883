package ircstate

import (
	"iter"
	"slices"
	"strings"
)

// People yields everyone we know of when it is called, ourselves included, in no set order.
func (s *State) People() iter.Seq[*Person] { return slices.Values(s.people.list()) }

// IsNonMember reports whether p shares no channel with us, so that the server
// does not tell us when they change or leave.
func (s *State) IsNonMember(p *Person) bool { return len(p.memberships.all()) == 0 && p != s.self }

// GetOrAddPerson returns the record of nick, making one if there is none. It returns nil
// if nick cannot be a nick.
func (s *Tracker) GetOrAddPerson(nick string) *Person { return s.getOrAdd(nick, "") }

func (s *Tracker) getOrAdd(nick, address string) *Person {
	p := s.upsert(nick, address)
	if p != nil && s.IsNonMember(p) {
		s.touchNonMember(p)
	}
	return p
}

// upsert returns the holder of nick, brought up to date with address if that
// is given. The caller must seat a new record or keep it as a stranger.
func (s *Tracker) upsert(nick, address string) *Person {
	p := s.Person(nick)
	switch {
	case p == nil:
		if nick == "" || len(nick) > maxName || s.support.IsChannel(nick) || strings.ContainsAny(nick, " ,*?!@") {
			return nil
		}
		p = &Person{shared: s.noWhoInfo}
		p.setMask(nick, address)
		s.people.add(s.support.mapping, p)
	case address != "" && address != p.address():
		if s.IsNonMember(p) {
			s.replace(p)
		}
		p.setMask(nick, address)
	}
	return p
}

// replace forgets all about a stranger but their mask, since it may now be someone else's.
func (s *Tracker) replace(nonMember *Person) {
	s.end(nonMember, Replaced)
	id := nonMember.identity()
	*nonMember = Person{shared: s.noWhoInfo}
	nonMember.setMask(id.nick, id.address)
}

func (s *Tracker) touchNonMember(p *Person) {
	if slot := s.strangerSlot[p]; slot != nil {
		s.nonMembers.MoveToBack(slot)
		return
	}
	s.strangerSlot[p] = s.nonMembers.PushBack(p)
	if s.nonMembers.Len() > MaxNonMembers {
		s.removePerson(s.nonMembers.Front().Value.(*Person), Untracked)
	}
}

func (s *Tracker) dropStranger(p *Person) {
	if slot := s.strangerSlot[p]; slot != nil {
		s.nonMembers.Remove(slot)
		delete(s.strangerSlot, p)
	}
}

// removePerson removes p from their channels and from the network.
func (s *Tracker) removePerson(p *Person, why EndReason) {
	for seats := p.memberships.all(); len(seats) > 0; seats = p.memberships.all() {
		s.removeMembership(p, p.channelAt(seats[len(seats)-1]))
	}
	s.dropStranger(p)
	s.people.remove(s.support.mapping, p)
	s.end(p, why)
}

func (s *Tracker) rename(p *Person, nick string) {
	if nick == "" || len(nick) > maxName {
		return
	}
	if other := s.Person(nick); other != nil && other != p {
		if other == s.self {
			return
		}
		s.removePerson(other, Departed)
	}
	s.people.remove(s.support.mapping, p)
	p.setMask(nick, p.address())
	s.people.add(s.support.mapping, p)
}

// SetNick records our nick. [Tracker.Apply] does so at 001 and NICK; this is for
// a log that begins later.
func (s *Tracker) SetNick(nick string) {
	if known := s.Person(nick); known != nil && s.self.Name() == "" {
		s.dropStranger(known)
		s.self = known
	}
	s.rename(s.self, nick)
	if s.self.Name() == "" {
		return
	}
	for _, c := range s.channels {
		s.addMembership(s.self, c)
	}
}
