package ircstate

import (
	"slices"
	"sort"
)

// A seat is a person's place in one channel. It names the channel by a number,
// which is smaller than a pointer and spares the garbage collector.
type seat struct {
	index int32  // in the channel's members
	slot  uint16 // never zero
	ranks ranks
}

// seats is a list that needs no allocation for one seat, which is all that most people have.
type seats struct {
	only [1]seat
	many *[]seat // once set, it holds them all
}

// all returns the seats, in order of slot. They may be changed in place.
func (s *seats) all() []seat {
	if s.many != nil {
		return *s.many
	}
	if s.only[0].slot == 0 {
		return nil
	}
	return s.only[:]
}

// search returns where the seat of a slot is, or would be.
func (s *seats) search(slot uint16) (at int, found bool) {
	all := s.all()
	if len(all) == 0 || all[len(all)-1].slot < slot { // as while a new channel is being listed
		return len(all), false
	}
	at = sort.Search(len(all), func(i int) bool { return all[i].slot >= slot }) // which inlines, unlike BinarySearchFunc
	return at, all[at].slot == slot
}

// add returns the new seat, which is valid until the list next changes.
func (s *seats) add(added seat) *seat {
	all := s.all()
	if len(all) == 0 {
		*s = seats{only: [1]seat{added}}
		return &s.only[0]
	}
	if len(all) == cap(all) {
		all = append(make([]seat, 0, (len(all)+1)*3/2), all...) // by half, where append would double
	}
	at, _ := s.search(added.slot)
	all = slices.Insert(all, at, added)
	if s.many == nil {
		s.many = new([]seat)
	}
	*s.many = all
	return &all[at]
}

func (s *seats) remove(slot uint16) {
	at, found := s.search(slot)
	if !found {
		return
	}
	rest := slices.Delete(s.all(), at, at+1) // which clears it, and so an only seat goes
	if s.many != nil {
		*s.many = rest
	}
}
