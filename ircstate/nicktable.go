package ircstate

import (
	"hash/maphash"
	"slices"
)

// A nickTable finds people by nick. It is a hash table with linear probing.
//
// A Go map would store each folded nick a second time. With one, the benchmark's
// 1,000 users take 327 MiB, which misses the target of 300.
type nickTable struct {
	people []*Person // whose length is a power of two
	hashes []uint32
	count  int
}

var nickSeed = maphash.MakeSeed()

func hashNick(mapping CaseMapping, nick string) uint32 {
	var buf [64]byte
	return uint32(maphash.Bytes(nickSeed, mapping.appendKey(buf[:0], nick)))
}

func (d *nickTable) wrap(i uint32) uint32 { return i & uint32(len(d.people)-1) }

// find returns the holder of nick, or nil.
func (d *nickTable) find(mapping CaseMapping, nick string) *Person {
	if d.count == 0 {
		return nil
	}
	hash := hashNick(mapping, nick)
	for i := d.wrap(hash); d.people[i] != nil; i = d.wrap(i + 1) {
		if d.hashes[i] == hash && mapping.Equal(d.people[i].Name(), nick) {
			return d.people[i]
		}
	}
	return nil
}

// add adds p, whose nick must not be in d.
func (d *nickTable) add(mapping CaseMapping, p *Person) {
	if d.count >= len(d.people)*3/4 {
		old, size := *d, max(2*len(d.people), 8)
		*d = nickTable{people: make([]*Person, size), hashes: make([]uint32, size)}
		for i, other := range old.people {
			if other != nil {
				d.insert(other, old.hashes[i])
			}
		}
	}
	d.insert(p, hashNick(mapping, p.Name()))
}

func (d *nickTable) insert(p *Person, hash uint32) {
	i := d.wrap(hash)
	for d.people[i] != nil {
		i = d.wrap(i + 1)
	}
	d.people[i], d.hashes[i] = p, hash
	d.count++
}

// remove takes p out, if they are in d under their present nick.
func (d *nickTable) remove(mapping CaseMapping, p *Person) {
	if d.count == 0 {
		return
	}
	hole := d.wrap(hashNick(mapping, p.Name()))
	for ; d.people[hole] != p; hole = d.wrap(hole + 1) {
		if d.people[hole] == nil {
			return
		}
	}
	// A search stops at an empty slot, so move back each entry whose probe passes through this one.
	for i := d.wrap(hole + 1); d.people[i] != nil; i = d.wrap(i + 1) {
		if d.wrap(i-d.hashes[i]) >= d.wrap(i-hole) {
			d.people[hole], d.hashes[hole] = d.people[i], d.hashes[i]
			hole = i
		}
	}
	d.people[hole] = nil
	d.count--
}

func (d *nickTable) list() []*Person {
	return slices.DeleteFunc(slices.Clone(d.people), func(p *Person) bool { return p == nil })
}
