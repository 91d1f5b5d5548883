package ircstate

import "slices"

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

// all returns the seats, oldest first. They may be changed in place.
func (s *seats) all() []seat {
	if s.many != nil {
		return *s.many
	}
	if s.only[0].slot == 0 {
		return nil
	}
	return s.only[:]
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
	all = append(all, added)
	if s.many == nil {
		s.many = new([]seat)
	}
	*s.many = all
	return &all[len(all)-1]
}

func (s *seats) remove(slot uint16) {
	// This clears what it deletes, which is how an only seat goes.
	rest := slices.DeleteFunc(s.all(), func(other seat) bool { return other.slot == slot })
	if s.many != nil {
		*s.many = rest
	}
}
