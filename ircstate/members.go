package ircstate

import (
	"slices"
	"strings"
)

// addChannel records that we are in the named channel.
func (t *Tracker) addChannel(name string) *Channel {
	if len(t.channels) >= MaxChannels || len(name) > maxName || !t.support.IsChannel(name) {
		return nil
	}
	c := &Channel{support: &t.support, name: strings.Clone(name), modes: modeSet{}, status: publicStatus}
	slot := slices.Index(*t.slots, nil)
	if slot < 0 {
		slot = len(*t.slots)
		*t.slots = append(*t.slots, nil)
	}
	c.slot = uint16(slot)
	(*t.slots)[slot] = c
	t.channels[t.Fold(c.name)] = c
	if t.self.Name() != "" {
		t.addMembership(t.self, c)
	}
	return c
}

// removeChannel forgets c and everyone whom we saw only there.
func (t *Tracker) removeChannel(c *Channel) {
	for len(c.members) > 0 {
		t.removeMember(c.members[len(c.members)-1], c, Untracked)
	}
	delete(t.channels, t.Fold(c.name))
	(*t.slots)[c.slot] = nil
	t.end(c, Untracked)
}

// channelOf returns the named channel if we are in it. With Recover set, it adds a channel that is unknown.
func (t *Tracker) channelOf(name string) *Channel {
	c := t.Channel(name)
	if c == nil && t.Recover {
		c = t.addChannel(name)
		if c != nil {
			c.guessed = true
		}
	}
	return c
}

// addMember adds the holder of mask to c. It returns nil if they cannot be recorded.
func (t *Tracker) addMember(mask string, c *Channel) (*Person, *membership) {
	if t.membershipCount >= MaxMemberships {
		return nil, nil
	}
	nick, address := splitMask(mask)
	p := t.upsert(nick, address)
	if p == nil {
		return nil, nil
	}
	if address == "" && p.address() != "" && t.IsNonMember(p) {
		// Nothing shows that this is the same person as the non-member of that nick.
		t.replace(p)
		p.setMask(nick, "")
	}
	return p, t.addMembership(p, c)
}

// addMembership returns p's membership of c, making it if need be.
func (t *Tracker) addMembership(p *Person, c *Channel) *membership {
	if c.inNames != nil {
		c.inNames[p] = true
	}
	if m := p.membershipIn(c); m != nil {
		return m
	}
	if len(p.memberships.all()) == 0 {
		t.dropNonMember(p)
	}
	c.members = append(c.members, p)
	t.membershipCount++
	return p.memberships.add(membership{slot: c.slot, index: int32(len(c.members) - 1)})
}

// removeMembership takes p out of c, at a cost that does not depend on the size of c.
func (t *Tracker) removeMembership(p *Person, c *Channel) {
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
	t.membershipCount--
}

// removeMember takes p out of c, and forgets them if we share nothing else.
func (t *Tracker) removeMember(p *Person, c *Channel, why EndReason) {
	if p.membershipIn(c) == nil {
		return
	}
	t.removeMembership(p, c)
	if t.IsNonMember(p) {
		t.removePerson(p, why)
	}
}

// setRanks applies the prefixes that NAMES or WHO shows. Without multi-prefix those give only
// the highest rank, so lower ones are kept.
func (t *Tracker) setRanks(m *membership, symbols string) {
	shown := ranksOf(t.support.prefixSymbols, symbols)
	if !t.MultiPrefix {
		shown |= m.ranks & shown.below()
	}
	m.ranks = shown
}

// listNames applies one 353.
func (t *Tracker) listNames(c *Channel, names string) {
	if c.inNames == nil && (c.synced || c.guessed) {
		c.inNames = map[*Person]bool{}
	}
	for entry := range strings.SplitSeq(names, " ") {
		prefixes, mask := t.support.SplitPrefixes(entry)
		if _, m := t.addMember(mask, c); m != nil {
			t.setRanks(m, prefixes)
		}
	}
}

// endNames applies a 366, and removes the members whom the reply did not list.
func (t *Tracker) endNames(c *Channel) {
	if c.inNames != nil {
		for _, p := range slices.Clone(c.members) {
			if !c.inNames[p] && p != t.self {
				t.removeMember(p, c, Departed)
			}
		}
		c.guessed = false
	}
	c.inNames, c.synced = nil, true
	c.members = slices.Clone(c.members) // to free the spare capacity
}
