package ircstate

import (
	"hash/maphash"
	"iter"
	"slices"
)

// A nickTable finds people by nick. It is a hash table with linear probing.
//
// A Go map would store each folded nick a second time, and never shrinks.
// This one takes about 15 bytes for each person once it has been fitted to them.
type nickTable struct {
	people []*Person
	hashes []uint32 // zero where people has nil
	count  int
	// fitted is set if the table had no room to spare when it was last sized, and so will probably need little more.
	fitted bool
}

var nickSeed = maphash.MakeSeed()

// hashNick never returns zero.
func hashNick(mapping CaseMapping, nick string) uint32 {
	var buf [64]byte
	return uint32(maphash.Bytes(nickSeed, mapping.appendKey(buf[:0], nick))) | 1
}

// home returns where the search for a hash begins.
func (d *nickTable) home(hash uint32) int { return int(uint64(hash) * uint64(len(d.hashes)) >> 32) }

func (d *nickTable) next(i int) int {
	if i++; i < len(d.hashes) {
		return i
	}
	return 0
}

// distance returns how many steps lead from one place to another.
func (d *nickTable) distance(from, to int) int {
	if to < from {
		to += len(d.hashes)
	}
	return to - from
}

// find returns the holder of nick, or nil.
func (d *nickTable) find(mapping CaseMapping, nick string) *Person {
	if d.count == 0 {
		return nil
	}
	hash := hashNick(mapping, nick)
	for i := d.home(hash); d.hashes[i] != 0; i = d.next(i) {
		if d.hashes[i] == hash && mapping.Equal(d.people[i].Name(), nick) {
			return d.people[i]
		}
	}
	return nil
}

// add adds p, whose nick must not be in d.
func (d *nickTable) add(mapping CaseMapping, p *Person) {
	if d.count >= len(d.people)*5/6 {
		room := 2 * d.count
		if d.fitted {
			room = d.count * 5 / 4
		}
		d.resize(room)
	}
	d.insert(p, hashNick(mapping, p.Name()))
}

// resize makes room for a number of people.
func (d *nickTable) resize(room int) {
	old := *d
	// Grow rounds up to the size that the allocator would use anyway.
	people := slices.Grow([]*Person(nil), max(room*6/5+2, 16))
	*d = nickTable{people: people[:cap(people)], hashes: make([]uint32, cap(people)), fitted: room == old.count && room > 0}
	for i, hash := range old.hashes {
		if hash != 0 {
			d.insert(old.people[i], hash)
		}
	}
}

func (d *nickTable) insert(p *Person, hash uint32) {
	i := d.home(hash)
	for d.hashes[i] != 0 {
		i = d.next(i)
	}
	d.people[i], d.hashes[i] = p, hash
	d.count++
}

// remove takes p out, if they are in d under their present nick.
func (d *nickTable) remove(mapping CaseMapping, p *Person) {
	if d.count == 0 {
		return
	}
	hole := d.home(hashNick(mapping, p.Name()))
	for ; d.people[hole] != p; hole = d.next(hole) {
		if d.people[hole] == nil {
			return
		}
	}
	// A search stops at an empty slot, so move back each entry whose probe passes through this one.
	for i := d.next(hole); d.hashes[i] != 0; i = d.next(i) {
		if d.distance(d.home(d.hashes[i]), i) >= d.distance(hole, i) {
			d.people[hole], d.hashes[hole] = d.people[i], d.hashes[i]
			hole = i
		}
	}
	d.people[hole], d.hashes[hole] = nil, 0
	d.count--
}

// all yields the people, none of whom may be added or removed meanwhile.
func (d *nickTable) all() iter.Seq[*Person] {
	return func(yield func(*Person) bool) {
		for _, p := range d.people {
			if p != nil && !yield(p) {
				return
			}
		}
	}
}

func (d *nickTable) list() []*Person { return slices.AppendSeq(make([]*Person, 0, d.count), d.all()) }
