// Package ircstate keeps what an IRC server has told one client: its ISUPPORT,
// the channels that the client is in, and the people in them.
//
// Feed each live message to [State.Apply]. Replayed history must not be
// applied: it describes the past.
//
// Names and text are kept as the bytes that the server sent, valid UTF-8 or not.
//
// # Concurrency
//
// A State and the records that it hands out belong to one goroutine at a time.
// The strings that they return may be kept and shared freely.
package ircstate

import (
	"container/list"
	"maps"
	"slices"
	"strings"
	"unique"
)

// Limits on what one State holds. Channels and memberships past them are not
// recorded. Past MaxStrangers, the one longest silent is forgotten.
const (
	MaxChannels    = 10_000 // which a seat's slot must be able to count
	MaxMemberships = 2_000_000
	MaxNonMembers  = 4096 // people who share no channel with us

	// maxName keeps a name's length within the field that holds it.
	maxName = 1024
)

// A Subject is a [*Person] or a [*Channel].
type Subject interface {
	Name() string
}

// An EndReason says why what was known of a subject no longer holds.
type EndReason uint8

// The ways in which a record ends.
const (
	// Departed means that the person quit or left the last channel we shared.
	Departed EndReason = iota
	// Untracked means that we left, lost the connection or ran out of room.
	Untracked
	// Replaced means that a stranger's nick may have changed hands unseen. The
	// record lives on and describes the present holder.
	Replaced
)

// Options tell a State how to read what it is fed. They may change at any time.
type Options struct {
	// MultiPrefix says that NAMES and WHO give every rank, not only the highest.
	MultiPrefix bool
	// AccountTag says that a message with no account tag is from someone logged out.
	AccountTag bool
	// Recover takes traffic in a channel as proof that we and the sender are
	// in it, for logs that begin mid-session.
	Recover bool
	// OnEnd, if set, is called when a record ends. It must not change the State.
	OnEnd func(Subject, EndReason)
}

// State is the present as one connection sees it. Make one with [New].
type State struct {
	Options

	support     ISupport
	self        *Person
	userModes   modeSet
	people      directory
	channels    map[string]*Channel
	slots       *[]*Channel            // the channels by number, with nil where one was left
	unlisted    unique.Handle[listing] // of a person whom no WHO has described
	memberships int
	update      update // the message being applied, kept here to spare an allocation
	// strangers orders the people with no seat, other than self, by when they were last met.
	strangers    list.List
	strangerSlot map[*Person]*list.Element
}

// New returns the state of a client that has not yet been welcomed.
func New() *State {
	s := &State{}
	s.Reset()
	return s
}

// Reset forgets everything, as when the connection is lost.
func (s *State) Reset() {
	for _, c := range s.channels {
		s.end(c, Untracked)
	}
	for p := range s.People() {
		s.end(p, Untracked)
	}
	slots := &[]*Channel{{}} // slot zero is taken, since it stands for no seat
	unlisted := unique.Make(listing{slots: slots})
	*s = State{
		Options:      s.Options,
		support:      newISupport(),
		self:         &Person{listing: unlisted},
		userModes:    modeSet{},
		channels:     map[string]*Channel{},
		slots:        slots,
		unlisted:     unlisted,
		strangerSlot: map[*Person]*list.Element{},
	}
}

// ISupport returns what the server has advertised.
func (s *State) ISupport() *ISupport { return &s.support }

// Fold returns the key under which this server files name.
func (s *State) Fold(name string) string { return s.support.mapping.Fold(name) }

// Equal reports whether a and b are the same name on this server.
func (s *State) Equal(a, b string) bool { return s.support.mapping.Equal(a, b) }

// Self returns our own record. Its name is empty until the server has welcomed us.
func (s *State) Self() *Person { return s.self }

// IsSelf reports whether nick is ours.
func (s *State) IsSelf(nick string) bool { return nick != "" && s.Equal(nick, s.self.Name()) }

// UserModes returns our own modes, such as "+iw".
func (s *State) UserModes() string { return s.userModes.params()[0] }

// Person returns the holder of nick, or nil if we know of none.
func (s *State) Person(nick string) *Person { return s.people.find(s.support.mapping, nick) }

// Channel returns the channel of that name, or nil if we are not in it.
func (s *State) Channel(name string) *Channel {
	var room [64]byte
	return s.channels[string(s.support.mapping.appendKey(room[:0], name))]
}

// Subject returns the channel or person of that name, or nil if we know of none.
func (s *State) Subject(name string) Subject {
	if c := s.Channel(name); c != nil {
		return c
	}
	if p := s.Person(name); p != nil {
		return p
	}
	return nil
}

// Channels returns the channels that we are in, sorted by name.
func (s *State) Channels() []*Channel {
	return slices.SortedFunc(maps.Values(s.channels), func(a, b *Channel) int {
		return strings.Compare(a.name, b.name)
	})
}

func (s *State) end(subject Subject, why EndReason) {
	if s.OnEnd != nil {
		s.OnEnd(subject, why)
	}
}

// updateSupport applies the tokens of a 005, and refiles what they affect.
func (s *State) updateSupport(tokens []string) {
	old := s.support
	s.support.update(tokens)
	if s.support.prefixModes != old.prefixModes {
		for p := range s.People() {
			seats := p.seats.all()
			for i, seat := range seats {
				seats[i].ranks = ranksOf(s.support.prefixModes, seat.ranks.spell(old.prefixModes))
			}
		}
	}
	if s.support.mapping != old.mapping {
		s.refile()
	}
}

// refile keys every record anew. Of two names that have become one, the first
// in byte order stays, unless the other is ours.
func (s *State) refile() {
	channels := s.Channels()
	people := slices.SortedFunc(s.People(), func(a, b *Person) int { return strings.Compare(a.Mask(), b.Mask()) })
	s.people = directory{}
	clear(s.channels)
	for _, p := range people {
		first := s.Person(p.Name())
		if first != nil && p != s.self {
			s.forget(p, Untracked)
			continue
		}
		if first != nil {
			s.forget(first, Untracked)
		}
		s.people.add(s.support.mapping, p)
	}
	for _, c := range channels {
		key := s.Fold(c.name)
		if first := s.channels[key]; first != nil {
			s.leave(c)
			c = first
		}
		s.channels[key] = c
	}
}
