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
func (s *State) IsNonMember(p *Person) bool { return len(p.seats.all()) == 0 && p != s.self }

// GetOrAddPerson returns the record of nick, making one if there is none. It returns nil
// if nick cannot be a nick.
func (s *Tracker) GetOrAddPerson(nick string) *Person { return s.meet(nick, "") }

func (s *Tracker) meet(nick, address string) *Person {
	p := s.record(nick, address)
	if p != nil && s.IsNonMember(p) {
		s.keepStranger(p)
	}
	return p
}

// record returns the holder of nick, brought up to date with address if that
// is given. The caller must seat a new record or keep it as a stranger.
func (s *Tracker) record(nick, address string) *Person {
	p := s.Person(nick)
	switch {
	case p == nil:
		if nick == "" || len(nick) > maxName || s.support.IsChannel(nick) || strings.ContainsAny(nick, " ,*?!@") {
			return nil
		}
		p = &Person{listing: s.unlisted}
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
func (s *Tracker) replace(stranger *Person) {
	s.end(stranger, Replaced)
	id := stranger.identity()
	*stranger = Person{listing: s.unlisted}
	stranger.setMask(id.nick, id.address)
}

func (s *Tracker) keepStranger(p *Person) {
	if slot := s.strangerSlot[p]; slot != nil {
		s.strangers.MoveToBack(slot)
		return
	}
	s.strangerSlot[p] = s.strangers.PushBack(p)
	if s.strangers.Len() > MaxNonMembers {
		s.forget(s.strangers.Front().Value.(*Person), Untracked)
	}
}

func (s *Tracker) dropStranger(p *Person) {
	if slot := s.strangerSlot[p]; slot != nil {
		s.strangers.Remove(slot)
		delete(s.strangerSlot, p)
	}
}

// forget removes p from their channels and from the network.
func (s *Tracker) forget(p *Person, why EndReason) {
	for seats := p.seats.all(); len(seats) > 0; seats = p.seats.all() {
		s.unseat(p, p.channelAt(seats[len(seats)-1]))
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
		s.forget(other, Departed)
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
		s.seat(s.self, c)
	}
}
