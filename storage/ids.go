package storage

import (
	"hash/maphash"
	"maps"
	"slices"
)

// shortSearch is how many blocks a search may test before an index is considered.
const shortSearch = 8

// An idSearch looks for several ids in one pass over a buffer, newest first.
type idSearch struct {
	// missing holds the hash of each id that has not been found yet.
	missing map[string]uint64
	// found is called once for each id, with a record that is valid only during the call.
	found func(*Record)
	// skip, if set, reports that a block need not be searched.
	skip func(*header) bool
}

func newIDSearch(ids []string, found func(*Record)) *idSearch {
	s := &idSearch{missing: make(map[string]uint64, len(ids)), found: found}
	for _, id := range ids {
		s.missing[id] = hashID(id)
	}
	return s
}

func (s *idSearch) done() bool { return len(s.missing) == 0 }

func (s *idSearch) skips(b *block) bool { return s.skip != nil && s.skip(&b.header) }

func (s *idSearch) mayBeIn(b *block) bool {
	for hash := range maps.Values(s.missing) {
		if b.ids.mayHold(hash, idProbes) {
			return true
		}
	}
	return false
}

// take finds the missing ids among records.
func (s *idSearch) take(records []Record) {
	for i := len(records) - 1; i >= 0 && !s.done(); i-- {
		if _, wanted := s.missing[records[i].ID]; wanted {
			delete(s.missing, records[i].ID)
			s.found(&records[i])
		}
	}
}

// Locate returns the SortKey of the record with that id, even if it has been redacted.
func (b *Buffer) Locate(id string) (key SortKey, ok bool, err error) {
	keys, err := b.LocateAll([]string{id})
	key, ok = keys[id]
	return key, ok, err
}

// LocateAll is [Buffer.Locate] for many ids. It leaves out those that the buffer lacks.
func (b *Buffer) LocateAll(ids []string) (map[string]SortKey, error) {
	keys := map[string]SortKey{}
	search := newIDSearch(ids, func(r *Record) { keys[r.ID] = r.SortKey() })
	return keys, b.view(func(v *view) error {
		search.take(v.tail)
		return v.findIDs(search, allKeys)
	})
}

// index returns the buffer's index, or nil.
func (s *bufferBlocks) index() *idIndex {
	return s.buffer.log.store.indexes.of(s.buffer, s.lastCommitted())
}

// findIDs carries out a search in the blocks of a range. It uses the buffer's index as far as that
// reaches, extends it if long searches are frequent, and otherwise tests the filter of each block.
func (s *bufferBlocks) findIDs(search *idSearch, r keyRange) (err error) {
	x := s.index()
	if x != nil {
		if r, err = s.findIndexed(search, x, r); err != nil {
			return err
		}
	}
	long, err := s.isLong(search, r)
	if err != nil {
		return err
	}
	if long && x == nil {
		x = s.buffer.log.store.indexes.create(s.buffer, s.lastCommitted())
	}
	more := long && x != nil && x.charge(len(search.missing))
	for step := shortSearch; more && !search.done() && !r.empty(); step *= 2 {
		if more, err = s.extendIndex(x, r.after, step); err != nil {
			return err
		}
		if r, err = s.findIndexed(search, x, r); err != nil {
			return err
		}
	}
	return s.findFiltered(search, r)
}

// isLong reports whether a search may have to test more than a few blocks of r.
func (s *bufferBlocks) isLong(search *idSearch, r keyRange) (bool, error) {
	if search.done() || r.empty() {
		return false, nil
	}
	blocks := 0
	err := s.walk(r.after, r.through, true, func(_ []byte, b *block) (bool, error) {
		if !search.skips(b) {
			blocks++
		}
		return blocks <= shortSearch, nil
	})
	return blocks > shortSearch, err
}

// findIndexed searches the part of r that x covers, and returns the rest.
func (s *bufferBlocks) findIndexed(search *idSearch, x *idIndex, r keyRange) (keyRange, error) {
	parts, rest := x.lookUp(search.missing, r)
	for _, part := range parts {
		if err := s.findFiltered(search, part); err != nil {
			return rest, err
		}
	}
	return rest, nil
}

// findFiltered opens each block of r whose filter allows a missing id.
func (s *bufferBlocks) findFiltered(search *idSearch, r keyRange) error {
	if search.done() || r.empty() {
		return nil
	}
	var opened []Record
	return s.walk(r.after, r.through, true, func(_ []byte, b *block) (_ bool, err error) {
		if !search.skips(b) && search.mayBeIn(b) {
			if opened, err = b.open(opened); err != nil {
				return false, err
			}
			search.take(opened)
		}
		return !search.done(), nil
	})
}

// extendIndex adds up to most of the next older blocks to x, as far back as a key. It reports whether x can take more.
func (s *bufferBlocks) extendIndex(x *idIndex, after SortKey, most int) (more bool, err error) {
	committed, more := s.lastCommitted(), true
	hashes := make([]uint64, 0, blockRecords)
	_, uncovered := x.lookUp(nil, keyRange{after, End})
	err = s.walk(after, uncovered.through, true, func(key []byte, b *block) (bool, error) {
		hashes = hashes[:0]
		first, err := b.eachID(func(id []byte) { hashes = append(hashes, maphash.Bytes(idSeed, id)) })
		if err != nil {
			return false, err
		}
		more = x.extend(keyRange{justBefore(first), sortKeyOf(key)}, hashes, committed)
		most--
		return more && most > 0, nil
	})
	if err == nil && more && most > 0 { // there are no more blocks
		more = x.extend(keyRange{after, after}, nil, committed)
	}
	return more, err
}

// eraseRedacted erases the messages that the redactions among tail name. It rewrites each block only once.
func (s *bufferBlocks) eraseRedacted(tail []Record) error {
	var ids []string
	for i := range tail {
		if tail[i].Kind == Redaction {
			ids = append(ids, tail[i].redacts())
		}
	}
	if len(ids) == 0 {
		return nil
	}
	var keys []SortKey
	if err := s.findIDs(newIDSearch(ids, func(r *Record) {
		if r.Kind&(Chat|Reaction) != 0 {
			keys = append(keys, r.SortKey())
		}
	}), allKeys); err != nil {
		return err
	}
	slices.SortFunc(keys, SortKey.Compare)
	for len(keys) > 0 {
		h, err := s.covering(keys[0])
		if err != nil || h.key == nil {
			return err
		}
		for ; len(keys) > 0 && keys[0].Compare(sortKeyOf(h.key)) <= 0; keys = keys[1:] {
			if i, ok := slices.BinarySearchFunc(h.records, keys[0], compareToKey); ok {
				h.records[i].erase()
			}
		}
		if err := s.replace(h, h.records); err != nil {
			return err
		}
	}
	return nil
}
