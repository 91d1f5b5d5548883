package storage

import (
	"maps"
	"slices"
)

// An idSearch looks for several ids in one pass over a buffer, newest first.
type idSearch struct {
	// missing holds the hash of each id that has not been found yet.
	missing map[string]uint64
}

func newIDSearch(ids []string) idSearch {
	s := idSearch{missing: make(map[string]uint64, len(ids))}
	for _, id := range ids {
		s.missing[id] = hashID(id)
	}
	return s
}

func (s idSearch) mayBeIn(b *block) bool {
	for hash := range maps.Values(s.missing) {
		if b.ids.mayHold(hash, idProbes) {
			return true
		}
	}
	return false
}

// take calls found with each of records whose id is still missing.
func (s idSearch) take(records []Record, found func(*Record)) {
	for i := range slices.Backward(records) {
		if _, wanted := s.missing[records[i].ID]; wanted {
			delete(s.missing, records[i].ID)
			found(&records[i])
		}
	}
}

// LocateAll is [Buffer.Locate] for many ids, at about the cost of one. It leaves out those that the buffer lacks.
func (b *Buffer) LocateAll(ids []string) (map[string]SortKey, error) {
	keys, search := map[string]SortKey{}, newIDSearch(ids)
	note := func(r *Record) { keys[r.ID] = r.SortKey() }
	var opened []Record
	return keys, b.view(func(v *view) error {
		search.take(v.tail, note)
		return v.walk(Start, End, true, func(_ []byte, b *block) (_ bool, err error) {
			if search.mayBeIn(b) {
				if opened, err = b.open(opened); err != nil {
					return false, err
				}
				search.take(opened, note)
			}
			return len(search.missing) > 0, nil
		})
	})
}

// eraseRedacted erases the messages that the redactions among tail name. It rewrites each block only once.
func (s *bufferBlocks) eraseRedacted(tail []Record) error {
	var ids []string
	for i := range tail {
		if tail[i].Kind == Redaction {
			ids = append(ids, tail[i].redacts())
		}
	}
	search := newIDSearch(ids)
	// Blocks cannot change during a walk, so it stops at each that has to.
	for before := End; len(search.missing) > 0; {
		var changed loadedBlock
		err := s.walk(Start, before, true, func(key []byte, b *block) (bool, error) {
			if !search.mayBeIn(b) {
				return true, nil
			}
			h, err := loadBlock(key, b)
			if err != nil {
				return false, err
			}
			search.take(h.records, func(r *Record) {
				if r.Kind&(Chat|Reaction) != 0 {
					r.erase()
					changed = h
				}
			})
			return changed.key == nil && len(search.missing) > 0, nil
		})
		if err != nil || changed.key == nil {
			return err
		}
		before = changed.records[0].SortKey()
		if err := s.replace(changed, changed.records); err != nil {
			return err
		}
	}
	return nil
}
