package ircstate

import (
	"slices"
	"strings"
)

// addChannel records that we are in the named channel.
func (s *Tracker) addChannel(name string) *Channel {
	if len(s.channels) >= MaxChannels || len(name) > maxName || !s.support.IsChannel(name) {
		return nil
	}
	c := &Channel{support: &s.support, name: strings.Clone(name), modes: modeSet{}, status: publicStatus}
	slot := slices.Index(*s.slots, nil)
	if slot < 0 {
		slot = len(*s.slots)
		*s.slots = append(*s.slots, nil)
	}
	c.slot = uint16(slot)
	(*s.slots)[slot] = c
	s.channels[s.Fold(c.name)] = c
	if s.self.Name() != "" {
		s.addMembership(s.self, c)
	}
	return c
}

// removeChannel forgets c and everyone whom we saw only there.
func (s *Tracker) removeChannel(c *Channel) {
	for len(c.members) > 0 {
		s.removeMember(c.members[len(c.members)-1], c, Untracked)
	}
	delete(s.channels, s.Fold(c.name))
	(*s.slots)[c.slot] = nil
	s.end(c, Untracked)
}

// channelOf returns the channel that a message names, if we are in it or, when
// recovering, now see that we must be.
func (s *Tracker) channelOf(name string) *Channel {
	c := s.Channel(name)
	if c == nil && s.Recover {
		c = s.addChannel(name)
		if c != nil {
			c.guessed = true
		}
	}
	return c
}

// addMember seats the holder of mask in c. It returns nil if they cannot be recorded.
func (s *Tracker) addMember(mask string, c *Channel) (*Person, *membership) {
	if s.membershipCount >= MaxMemberships {
		return nil, nil
	}
	nick, address := splitMask(mask)
	p := s.upsert(nick, address)
	if p == nil {
		return nil, nil
	}
	if address == "" && p.address() != "" && s.IsNonMember(p) {
		// Nothing shows that this is the stranger whom we met.
		s.replace(p)
		p.setMask(nick, "")
	}
	return p, s.addMembership(p, c)
}

// addMembership returns p's seat in c, making it if need be.
func (s *Tracker) addMembership(p *Person, c *Channel) *membership {
	if c.inNames != nil {
		c.inNames[p] = true
	}
	if seat := p.membershipIn(c); seat != nil {
		return seat
	}
	if len(p.memberships.all()) == 0 {
		s.dropStranger(p)
	}
	c.members = append(c.members, p)
	s.membershipCount++
	return p.memberships.add(membership{slot: c.slot, index: int32(len(c.members) - 1)})
}

// removeMembership takes p out of c, at a cost that does not depend on the size of c.
func (s *Tracker) removeMembership(p *Person, c *Channel) {
	gone := p.membershipIn(c)
	if gone == nil {
		return
	}
	last := len(c.members) - 1
	moved := c.members[last]
	moved.membershipIn(c).index = gone.index
	c.members[gone.index], c.members[last] = moved, nil
	c.members = c.members[:last]
	p.memberships.remove(c.slot)
	s.membershipCount--
}

// removeMember takes p out of c, and forgets them if we share nothing else.
func (s *Tracker) removeMember(p *Person, c *Channel, why EndReason) {
	if p.membershipIn(c) == nil {
		return
	}
	s.removeMembership(p, c)
	if s.IsNonMember(p) {
		s.removePerson(p, why)
	}
}

// setRanks takes the prefixes that NAMES or WHO shows.
func (s *Tracker) setRanks(seat *membership, symbols string) {
	shown := ranksOf(s.support.prefixSymbols, symbols)
	if !s.MultiPrefix {
		shown |= seat.ranks & shown.below()
	}
	seat.ranks = shown
}

// listNames takes one 353.
func (s *Tracker) listNames(c *Channel, names string) {
	if c.inNames == nil && (c.synced || c.guessed) {
		c.inNames = map[*Person]bool{}
	}
	for entry := range strings.SplitSeq(names, " ") {
		prefixes, mask := s.support.SplitPrefixes(entry)
		if _, seat := s.addMember(mask, c); seat != nil {
			s.setRanks(seat, prefixes)
		}
	}
}

// endNames takes a 366, and drops whoever the list did not name.
func (s *Tracker) endNames(c *Channel) {
	if c.inNames != nil {
		for _, p := range slices.Clone(c.members) {
			if !c.inNames[p] && p != s.self {
				s.removeMember(p, c, Departed)
			}
		}
		c.guessed = false
	}
	c.inNames, c.synced = nil, true
	c.members = slices.Clone(c.members) // without the room that it grew for more
}
