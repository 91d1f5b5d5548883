package ircstate

import (
	"slices"
	"strings"
)

// enter records that we are in the named channel.
func (s *Tracker) enter(name string) *Channel {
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
		s.seat(s.self, c)
	}
	return c
}

// leave forgets c and everyone whom we saw only there.
func (s *Tracker) leave(c *Channel) {
	for len(c.members) > 0 {
		s.remove(c.members[len(c.members)-1], c, Untracked)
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
		c = s.enter(name)
		if c != nil {
			c.guessed = true
		}
	}
	return c
}

// admit seats the holder of mask in c. It returns nil if they cannot be recorded.
func (s *Tracker) admit(mask string, c *Channel) (*Person, *seat) {
	if s.memberships >= MaxMemberships {
		return nil, nil
	}
	nick, address := splitMask(mask)
	p := s.record(nick, address)
	if p == nil {
		return nil, nil
	}
	if address == "" && p.address() != "" && s.IsNonMember(p) {
		// Nothing shows that this is the stranger whom we met.
		s.replace(p)
		p.setMask(nick, "")
	}
	return p, s.seat(p, c)
}

// seat returns p's seat in c, making it if need be.
func (s *Tracker) seat(p *Person, c *Channel) *seat {
	if c.listed != nil {
		c.listed[p] = true
	}
	if seat := p.seatIn(c); seat != nil {
		return seat
	}
	if len(p.seats.all()) == 0 {
		s.dropStranger(p)
	}
	c.members = append(c.members, p)
	s.memberships++
	return p.seats.add(seat{slot: c.slot, index: int32(len(c.members) - 1)})
}

// unseat takes p out of c, at a cost that does not depend on the size of c.
func (s *Tracker) unseat(p *Person, c *Channel) {
	gone := p.seatIn(c)
	if gone == nil {
		return
	}
	last := len(c.members) - 1
	moved := c.members[last]
	moved.seatIn(c).index = gone.index
	c.members[gone.index], c.members[last] = moved, nil
	c.members = c.members[:last]
	p.seats.remove(c.slot)
	s.memberships--
}

// remove takes p out of c, and forgets them if we share nothing else.
func (s *Tracker) remove(p *Person, c *Channel, why EndReason) {
	if p.seatIn(c) == nil {
		return
	}
	s.unseat(p, c)
	if s.IsNonMember(p) {
		s.forget(p, why)
	}
}

// setRanks takes the prefixes that NAMES or WHO shows.
func (s *Tracker) setRanks(seat *seat, symbols string) {
	shown := ranksOf(s.support.prefixSymbols, symbols)
	if !s.MultiPrefix {
		shown |= seat.ranks & shown.below()
	}
	seat.ranks = shown
}

// listNames takes one 353.
func (s *Tracker) listNames(c *Channel, names string) {
	if c.listed == nil && (c.synced || c.guessed) {
		c.listed = map[*Person]bool{}
	}
	for entry := range strings.SplitSeq(names, " ") {
		prefixes, mask := s.support.SplitPrefixes(entry)
		if _, seat := s.admit(mask, c); seat != nil {
			s.setRanks(seat, prefixes)
		}
	}
}

// endNames takes a 366, and drops whoever the list did not name.
func (s *Tracker) endNames(c *Channel) {
	if c.listed != nil {
		for _, p := range slices.Clone(c.members) {
			if !c.listed[p] && p != s.self {
				s.remove(p, c, Departed)
			}
		}
		c.guessed = false
	}
	c.listed, c.synced = nil, true
	c.members = slices.Clone(c.members) // without the room that it grew for more
}
