package ircstate

import (
	"container/list"
	"slices"
	"strings"
	"unique"
)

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

// Options tell a Tracker how to read what it is fed. They may change at any time.
type Options struct {
	// MultiPrefix says that NAMES and WHO give every rank, not only the highest.
	MultiPrefix bool
	// AccountTag says that a message with no account tag is from someone logged out.
	AccountTag bool
	// Recover takes traffic in a channel as proof that we and the sender are
	// in it, for logs that begin mid-session.
	Recover bool
	// OnEnd, if set, is called when a record ends. It must not call the Tracker.
	OnEnd func(Subject, EndReason)
}

// A Tracker keeps a [State] up to date from the server's messages. Make one with [New].
type Tracker struct {
	*State
	Options

	slots           *[]*Channel               // the channels by number, with nil where one was left
	noWhoInfo       unique.Handle[sharedInfo] // of a person whom no WHO has described
	membershipCount int
	update          update // the message being applied, kept here to spare an allocation
	// nonMembers orders the people with no seat, other than self, by when they were last met.
	nonMembers   list.List
	strangerSlot map[*Person]*list.Element
}

// New returns the Tracker of a client that has not yet been welcomed.
func New() *Tracker {
	s := &Tracker{State: &State{}}
	s.Reset()
	return s
}

// Reset forgets everything, as when the connection is lost. The State keeps its address.
func (s *Tracker) Reset() {
	for _, c := range s.channels {
		s.end(c, Untracked)
	}
	for p := range s.People() {
		s.end(p, Untracked)
	}
	slots := &[]*Channel{{}} // slot zero is taken, since it stands for no seat
	*s = Tracker{
		State:        s.State,
		Options:      s.Options,
		slots:        slots,
		noWhoInfo:    unique.Make(sharedInfo{slots: slots}),
		strangerSlot: map[*Person]*list.Element{},
	}
	*s.State = State{
		options:   &s.Options,
		support:   newISupport(),
		self:      &Person{shared: s.noWhoInfo},
		userModes: modeSet{},
		channels:  map[string]*Channel{},
	}
}

func (s *Tracker) end(subject Subject, why EndReason) {
	if s.OnEnd != nil {
		s.OnEnd(subject, why)
	}
}

// updateSupport applies the tokens of a 005, and refiles what they affect.
func (s *Tracker) updateSupport(tokens []string) {
	old := s.support
	s.support.update(tokens)
	if s.support.prefixModes != old.prefixModes {
		for p := range s.People() {
			seats := p.memberships.all()
			for i, seat := range seats {
				seats[i].ranks = ranksOf(s.support.prefixModes, seat.ranks.format(old.prefixModes))
			}
		}
	}
	if s.support.mapping != old.mapping {
		s.rekey()
	}
}

// rekey keys every record anew. Of two names that have become one, the first
// in byte order stays, unless the other is ours.
func (s *Tracker) rekey() {
	channels := s.Channels()
	people := slices.SortedFunc(s.People(), func(a, b *Person) int { return strings.Compare(a.Mask(), b.Mask()) })
	s.people = nickTable{}
	clear(s.channels)
	for _, p := range people {
		first := s.Person(p.Name())
		if first != nil && p != s.self {
			s.removePerson(p, Untracked)
			continue
		}
		if first != nil {
			s.removePerson(first, Untracked)
		}
		s.people.add(s.support.mapping, p)
	}
	for _, c := range channels {
		key := s.Fold(c.name)
		if first := s.channels[key]; first != nil {
			s.removeChannel(c)
			c = first
		}
		s.channels[key] = c
	}
}
