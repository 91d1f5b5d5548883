package ircstate

import (
	"slices"
	"sort"
)

// A membership is a person's place in one channel. It names the channel by a number,
// which is smaller than a pointer and spares the garbage collector.
type membership struct {
	index int32  // in the channel's members
	slot  uint16 // never zero
	ranks ranks
}

// membershipList is a list that needs no allocation for one seat, which is all that most people have.
type membershipList struct {
	single [1]membership
	many   *[]membership // once set, it holds them all
}

// all returns the seats, in order of slot. They may be changed in place.
func (s *membershipList) all() []membership {
	if s.many != nil {
		return *s.many
	}
	if s.single[0].slot == 0 {
		return nil
	}
	return s.single[:]
}

// search returns where the seat of a slot is, or would be.
func (s *membershipList) search(slot uint16) (at int, found bool) {
	all := s.all()
	if len(all) == 0 || all[len(all)-1].slot < slot { // as while a new channel is being listed
		return len(all), false
	}
	at = sort.Search(len(all), func(i int) bool { return all[i].slot >= slot }) // which inlines, unlike BinarySearchFunc
	return at, all[at].slot == slot
}

// add returns the new seat, which is valid until the list next changes.
func (s *membershipList) add(added membership) *membership {
	all := s.all()
	if len(all) == 0 {
		*s = membershipList{single: [1]membership{added}}
		return &s.single[0]
	}
	if len(all) == cap(all) {
		all = append(make([]membership, 0, (len(all)+1)*3/2), all...) // by half, where append would double
	}
	at, _ := s.search(added.slot)
	all = slices.Insert(all, at, added)
	if s.many == nil {
		s.many = new([]membership)
	}
	*s.many = all
	return &all[at]
}

func (s *membershipList) remove(slot uint16) {
	at, found := s.search(slot)
	if !found {
		return
	}
	rest := slices.Delete(s.all(), at, at+1) // which clears it, and so an only seat goes
	if s.many != nil {
		*s.many = rest
	}
}
