package ircstate

import (
	"math"
	"slices"
	"sort"
)

// A membership records that a person is in one channel. It refers to the channel by a slot
// number, which is smaller than a pointer and which the garbage collector need not follow.
type membership struct {
	index int32 // in the channel's members
	slot  uint16
}

// Most people are in one of our channels, and that membership is their Person's slot and index.
// These slots mean otherwise.
const (
	noChannel    = 0
	manyChannels = math.MaxUint16 // the index is into membershipTable.lists
)

// A membershipTable holds what memberships refer to.
type membershipTable struct {
	channels []*Channel     // by slot, with nil where one was left
	lists    [][]membership // of those in several channels, each in order of slot
	unused   []int32        // indexes of lists
}

func newMembershipTable() membershipTable {
	return membershipTable{channels: []*Channel{noChannel: {}}}
}

// assignSlot gives c a slot that is free.
func (t *membershipTable) assignSlot(c *Channel) {
	slot := slices.Index(t.channels, nil)
	if slot < 0 {
		slot, t.channels = len(t.channels), append(t.channels, nil)
	}
	c.slot, t.channels[slot] = uint16(slot), c
}

func (t *membershipTable) addList(list []membership) (index int32) {
	if last := len(t.unused) - 1; last >= 0 {
		index, t.unused = t.unused[last], t.unused[:last]
		t.lists[index] = list
		return index
	}
	t.lists = append(t.lists, list)
	return int32(len(t.lists) - 1)
}

func (t *membershipTable) removeList(index int32) {
	t.lists[index], t.unused = nil, append(t.unused, index)
}

// search returns where the membership with a slot is in list, or would be.
func search(list []membership, slot uint16) (at int, found bool) {
	if list[len(list)-1].slot < slot { // the usual case while a new channel is being listed
		return len(list), false
	}
	at = sort.Search(len(list), func(i int) bool { return list[i].slot >= slot }) // which inlines, unlike BinarySearchFunc
	return at, list[at].slot == slot
}

// list returns the memberships of someone who is in several channels.
func (p *Person) list() *[]membership { return &p.page.store.lists[p.index] }

func (p *Person) channelCount() int {
	switch p.slot {
	case noChannel:
		return 0
	case manyChannels:
		return len(*p.list())
	}
	return 1
}

// channel returns the i'th of p's channels.
func (p *Person) channel(i int) *Channel {
	if p.slot == manyChannels {
		return p.page.store.channels[(*p.list())[i].slot]
	}
	return p.page.store.channels[p.slot]
}

// indexIn returns p's index among the members of c, or nil if they are not one.
// The caller may change it, until p next joins or leaves a channel.
func (p *Person) indexIn(c *Channel) *int32 {
	switch p.slot {
	case noChannel:
	case manyChannels:
		if at, found := search(*p.list(), c.slot); found && p.channel(at) == c {
			return &(*p.list())[at].index
		}
	case c.slot:
		if p.channel(0) == c {
			return &p.index
		}
	}
	return nil
}

// join adds a membership of a channel that p is not in.
func (p *Person) join(m membership) {
	if p.slot == noChannel {
		p.slot, p.index = m.slot, m.index
		return
	}
	if p.slot != manyChannels {
		first := membership{slot: p.slot, index: p.index}
		p.slot, p.index = manyChannels, p.page.store.addList(append(make([]membership, 0, 3), first))
	}
	list := *p.list()
	if len(list) == cap(list) {
		list = append(make([]membership, 0, (len(list)+1)*3/2), list...) // grow by half, where append would double
	}
	at, _ := search(list, m.slot)
	*p.list() = slices.Insert(list, at, m)
}

// leave removes the membership of a channel that p is in.
func (p *Person) leave(c *Channel) {
	if p.slot != manyChannels {
		p.slot, p.index = noChannel, 0
		return
	}
	at, _ := search(*p.list(), c.slot)
	list := slices.Delete(*p.list(), at, at+1)
	*p.list() = list
	if len(list) == 1 {
		p.page.store.removeList(p.index)
		p.slot, p.index = list[0].slot, list[0].index
	}
}
