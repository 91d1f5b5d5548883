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
	c := t.newChannel(name)
	if t.self.Name() != "" {
		t.addMembership(t.self, c)
	}
	return c
}

func (t *Tracker) newChannel(name string) *Channel {
	c := &Channel{support: &t.support, name: strings.Clone(name), status: publicStatus}
	t.store.assignSlot(c)
	t.channels[t.Fold(c.name)] = c
	return c
}

// removeChannel forgets c and everyone whom we saw only there.
func (t *Tracker) removeChannel(c *Channel) {
	for len(c.members) > 0 {
		t.removeMember(c.members[len(c.members)-1], c, Untracked)
	}
	delete(t.channels, t.Fold(c.name))
	t.store.channels[c.slot] = nil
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

// addMember adds the holder of mask to c. It returns them and their ranks there, or nil if they cannot be recorded.
func (t *Tracker) addMember(mask string, c *Channel) (*Person, *ranks) {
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

// addMembership adds p to c if they are not in it, and returns their ranks there.
func (t *Tracker) addMembership(p *Person, c *Channel) *ranks {
	if c.inNames != nil {
		c.inNames[p] = true
	}
	if r := c.ranksOf(p); r != nil {
		return r
	}
	if p.channelCount() == 0 {
		t.dropNonMember(p)
	}
	index := len(c.members)
	c.members, c.ranks = append(c.members, p), append(c.ranks, 0)
	t.membershipCount++
	p.join(membership{slot: c.slot, index: int32(index)})
	return &c.ranks[index]
}

// removeMembership takes p out of c, at a cost that does not depend on the size of c.
func (t *Tracker) removeMembership(p *Person, c *Channel) {
	gone := p.indexIn(c)
	if gone == nil {
		return
	}
	hole, last := *gone, len(c.members)-1
	*c.members[last].indexIn(c) = hole
	c.members[hole], c.ranks[hole] = c.members[last], c.ranks[last]
	c.members[last] = nil
	c.members, c.ranks = c.members[:last], c.ranks[:last]
	p.leave(c)
	t.membershipCount--
}

// removeMember takes p out of c, and forgets them if we share nothing else.
func (t *Tracker) removeMember(p *Person, c *Channel, why EndReason) {
	if p.indexIn(c) == nil {
		return
	}
	t.removeMembership(p, c)
	if t.IsNonMember(p) {
		t.removePerson(p, why)
	}
}

// setRanks applies the prefixes that NAMES or WHO shows. Without multi-prefix those give only
// the highest rank, so lower ones are kept.
func (t *Tracker) setRanks(held *ranks, symbols string) {
	shown := ranksOf(t.support.prefixSymbols, symbols)
	if !t.MultiPrefix {
		shown |= *held & shown.below()
	}
	*held = shown
}

// listNames applies one 353.
func (t *Tracker) listNames(c *Channel, names string) {
	if c.inNames == nil && (c.synced || c.guessed) {
		c.inNames = map[*Person]bool{}
	}
	if c.inNames == nil && c.scratch == nil {
		c.borrowScratch()
	}
	for entry := range strings.SplitSeq(names, " ") {
		prefixes, mask := t.support.SplitPrefixes(entry)
		if _, held := t.addMember(mask, c); held != nil {
			t.setRanks(held, prefixes)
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
	c.fitMembers()
}
