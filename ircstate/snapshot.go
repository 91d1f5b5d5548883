package ircstate

import (
	"errors"
	"maps"
	"time"
)

// A Snapshot is a [State] as plain data, for a [Tracker] in another process to go on from.
// Fields may be added to it, but the name and meaning of each stay.
type Snapshot struct {
	ISupport  map[string]string
	UserModes string
	// People has ourselves first, and ends with the non-members, the one seen longest ago first.
	People   []PersonSnapshot
	Channels []ChannelSnapshot
}

// A PersonSnapshot is a [Person] in a [Snapshot].
type PersonSnapshot struct {
	Mask, Account, Realname, Server, WhoFlags string
	AccountKnown, RealnameKnown, Away         bool
}

// A ChannelSnapshot is a [Channel] in a [Snapshot].
type ChannelSnapshot struct {
	Name    string
	Topic   Topic
	Created time.Time
	Modes   map[byte]string
	Status  byte
	// Members holds indexes into People, and Prefixes the symbols of those members who have any.
	Members  []int32
	Prefixes map[int32]string

	ModesKnown, Synced bool
}

// Snapshot returns a copy of the state.
func (t *Tracker) Snapshot() Snapshot {
	s := Snapshot{ISupport: maps.Clone(t.support.tokens), UserModes: t.UserModes(), People: make([]PersonSnapshot, 0, t.people.count)}
	add := func(p *Person) int32 {
		r := p.record()
		s.People = append(s.People, PersonSnapshot{
			Mask: p.Mask(), Account: r.account, Realname: r.realname, Server: r.server, WhoFlags: r.whoFlags,
			AccountKnown: r.known&WhoAccount != 0, RealnameKnown: r.known&WhoRealname != 0, Away: r.away,
		})
		return int32(len(s.People) - 1)
	}
	// Only those who are in several channels are met again.
	indexes := map[*Person]int32{t.self: add(t.self)}
	for _, c := range t.Channels() {
		s.Channels = append(s.Channels, c.snapshot(func(p *Person) int32 {
			index, met := indexes[p]
			if !met {
				if index = add(p); p.channelCount() > 1 {
					indexes[p] = index
				}
			}
			return index
		}))
	}
	if t.nonMembers != nil {
		for _, p := range t.nonMembers.Keys() {
			add(p)
		}
	}
	return s
}

func (c *Channel) snapshot(indexOf func(*Person) int32) ChannelSnapshot {
	s := ChannelSnapshot{
		Name: c.name, Topic: c.topic, Created: c.created, Status: c.status, ModesKnown: c.hasModes, Synced: c.synced,
		Modes: map[byte]string{}, Members: make([]int32, len(c.members)), Prefixes: map[int32]string{},
	}
	for _, setting := range c.modes {
		s.Modes[setting.mode] = setting.arg
	}
	for i, p := range c.members {
		if s.Members[i] = indexOf(p); c.ranks[i] != 0 {
			s.Prefixes[s.Members[i]] = c.ranks[i].format(c.support.prefixSymbols)
		}
	}
	return s
}

var errBadSnapshot = errors.New("the snapshot of people and channels contradicts itself")

// Restore replaces the state with a snapshot. After an error, the state is empty.
func (t *Tracker) Restore(s Snapshot) error {
	t.Reset()
	maps.Copy(t.support.tokens, s.ISupport)
	t.support.derive()
	t.userModes.applyFlags(s.UserModes)
	people, ok := t.restorePeople(s.People)
	for i := 0; ok && i < len(s.Channels); i++ {
		ok = t.restoreChannel(&s.Channels[i], people)
	}
	if !ok {
		t.Reset()
		return errBadSnapshot
	}
	for _, p := range people {
		if t.IsNonMember(p) {
			t.touchNonMember(p)
		}
	}
	return nil
}

func (t *Tracker) restorePeople(saved []PersonSnapshot) (people []*Person, ok bool) {
	t.people.resize(len(saved))
	people = make([]*Person, len(saved))
	for i, s := range saved {
		r := record{account: s.Account, realname: s.Realname, server: s.Server, whoFlags: s.WhoFlags, away: s.Away}
		r.nick, r.address = splitMask(s.Mask)
		if s.AccountKnown {
			r.known |= WhoAccount
		}
		if s.RealnameKnown {
			r.known |= WhoRealname
		}
		if r.nick == "" || t.Person(r.nick) != nil {
			return nil, false
		}
		people[i] = t.store.newPerson(r)
		t.people.add(t.support.mapping, people[i])
	}
	if len(people) > 0 {
		t.self = people[0]
	}
	return people, len(people) > 0
}

func (t *Tracker) restoreChannel(s *ChannelSnapshot, people []*Person) (ok bool) {
	if t.Channel(s.Name) != nil || len(t.channels) >= MaxChannels {
		return false
	}
	c := t.newChannel(s.Name)
	c.topic, c.created, c.status, c.hasModes, c.synced = s.Topic, s.Created, s.Status, s.ModesKnown, s.Synced
	for mode, arg := range s.Modes {
		c.modes.set(mode, arg)
	}
	c.members, c.ranks = make([]*Person, 0, len(s.Members)), make([]ranks, 0, len(s.Members))
	for _, index := range s.Members {
		if index < 0 || int(index) >= len(people) {
			return false
		}
		*t.addMembership(people[index], c) = ranksOf(t.support.prefixSymbols, s.Prefixes[index])
	}
	return true
}
