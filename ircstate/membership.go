package ircstate

import (
	"slices"
	"sort"
)

// A membership records that a person is in one channel. It refers to the channel by a slot
// number, which is smaller than a pointer and which the garbage collector need not follow.
type membership struct {
	index int32  // in the channel's members
	slot  uint16 // never zero
	ranks ranks
}

// A membershipList needs no allocation for one membership, which is all that most people have.
type membershipList struct {
	single [1]membership
	many   *[]membership // once set, it holds them all
}

// all returns the memberships, in order of slot. The caller may change them in place.
func (l *membershipList) all() []membership {
	if l.many != nil {
		return *l.many
	}
	if l.single[0].slot == 0 {
		return nil
	}
	return l.single[:]
}

// search returns where the membership with a slot is, or would be.
func (l *membershipList) search(slot uint16) (at int, found bool) {
	all := l.all()
	if len(all) == 0 || all[len(all)-1].slot < slot { // the usual case while a new channel is being listed
		return len(all), false
	}
	at = sort.Search(len(all), func(i int) bool { return all[i].slot >= slot }) // which inlines, unlike BinarySearchFunc
	return at, all[at].slot == slot
}

// add returns the new membership, which is valid until the list next changes.
func (l *membershipList) add(added membership) *membership {
	all := l.all()
	if len(all) == 0 {
		*l = membershipList{single: [1]membership{added}}
		return &l.single[0]
	}
	if len(all) == cap(all) {
		all = append(make([]membership, 0, (len(all)+1)*3/2), all...) // grow by half, where append would double
	}
	at, _ := l.search(added.slot)
	all = slices.Insert(all, at, added)
	if l.many == nil {
		l.many = new([]membership)
	}
	*l.many = all
	return &all[at]
}

func (l *membershipList) remove(slot uint16) {
	at, found := l.search(slot)
	if !found {
		return
	}
	rest := slices.Delete(l.all(), at, at+1) // this zeroes the freed element, which is how single is emptied
	if l.many != nil {
		*l.many = rest
	}
}
