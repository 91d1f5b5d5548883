package ircstate

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Channel is a channel that we are in. The record ends when we leave.
type Channel struct {
	support *ISupport
	name    string
	topic   Topic
	created time.Time
	members []*Person
	ranks   []ranks // of each of the members
	// scratch is where members and ranks are borrowed from during the first NAMES, and is nil at other times.
	scratch *memberScratch
	modes   modeSet
	// hasModes is set once the server has given the modes whole.
	hasModes bool
	// synced is set once the first NAMES has ended.
	synced bool
	// guessed is set while the members are known only from their traffic, with no NAMES.
	guessed bool
	// inNames holds the people whom a repeated NAMES has listed so far, and is nil at other times.
	inNames map[*Person]bool
	status  byte
	slot    uint16 // in the membershipTable
}

// A Topic is a channel's topic. Setter and Time are zero where the server did not say.
type Topic struct {
	Text   string
	Setter string
	Time   time.Time
}

// A Member is a person as seen in one channel.
type Member struct {
	*Person
	// Prefixes holds the symbols of their ranks, highest first, such as "@+".
	Prefixes string
}

// Name returns the channel's name as the server spells it.
func (c *Channel) Name() string { return c.name }

// Topic returns the channel's topic.
func (c *Channel) Topic() Topic { return c.topic }

// Created returns when the channel was made, or the zero time if that is unknown.
func (c *Channel) Created() time.Time { return c.created }

// Synced reports whether the member list that follows our JOIN has ended.
func (c *Channel) Synced() bool { return c.synced }

// Len returns the number of members.
func (c *Channel) Len() int { return len(c.members) }

// Modes returns the channel's settings as the parameters of a MODE, and
// whether the server has given them whole. Lists such as bans are not kept.
func (c *Channel) Modes() (params []string, known bool) { return c.modes.params(), c.hasModes }

// Status returns the symbol that NAMES gives the channel: = if it is public,
// * if private and @ if secret.
func (c *Channel) Status() string { return string(c.status) }

// Members yields the members, in no set order.
func (c *Channel) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for i, p := range c.members {
			if !yield(Member{p, c.ranks[i].format(c.support.prefixSymbols)}) {
				return
			}
		}
	}
}

// Member returns p as a member of the channel, if they are one. p may be nil.
func (c *Channel) Member(p *Person) (Member, bool) {
	if p != nil {
		if held := c.ranksOf(p); held != nil {
			return Member{p, held.format(c.support.prefixSymbols)}, true
		}
	}
	return Member{}, false
}

// ranksOf returns p's ranks, or nil if they are not a member. The caller may change them, until the members change.
func (c *Channel) ranksOf(p *Person) *ranks {
	if index := p.indexIn(c); index != nil {
		return &c.ranks[*index]
	}
	return nil
}

// A memberScratch is room for a member list whose length is not yet known.
// Growing a new list for each channel would make three times its size in garbage.
type memberScratch struct {
	members []*Person
	ranks   []ranks
}

var scratchPool = sync.Pool{New: func() any { return new(memberScratch) }}

// borrowScratch moves the members to reused memory, until fitMembers.
func (c *Channel) borrowScratch() {
	c.scratch = scratchPool.Get().(*memberScratch)
	c.members, c.ranks = append(c.scratch.members, c.members...), append(c.scratch.ranks, c.ranks...)
}

// fitMembers moves the members to memory that has no room to spare.
func (c *Channel) fitMembers() {
	members, ranks := c.members, c.ranks
	c.members, c.ranks = slices.Clone(members), slices.Clone(ranks)
	if c.scratch != nil {
		clear(members)
		*c.scratch = memberScratch{members[:0], ranks[:0]}
		scratchPool.Put(c.scratch)
		c.scratch = nil
	}
}

func (c *Channel) applyMode(change ModeChange) {
	switch old, _ := c.modes.get(change.Mode); {
	case !change.Add:
		c.modes.unset(change.Mode)
	case change.Kind == KeyMode && change.Arg == "*" && old != "":
		// A masked key does not replace one that we know.
	default:
		c.modes.set(change.Mode, strings.Clone(change.Arg))
	}
}

const publicStatus = '='

var statusSymbols = map[byte]byte{'s': '@', 'p': '*'}

// updateStatus follows the modes that NAMES reflects.
func (c *Channel) updateStatus(change ModeChange) {
	switch symbol, ok := statusSymbols[change.Mode]; {
	case !ok || change.Kind != FlagMode:
	case change.Add:
		c.status = symbol
	case c.status == symbol:
		c.status = publicStatus
	}
}
