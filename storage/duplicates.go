package storage

import "slices"

const (
	// A second copy of a record may differ from the first in time by idSlack,
	// or without an id by lineSlack: some servers keep history to the second.
	idSlack   Millis = 10 * 60_000
	lineSlack Millis = 1000
)

// Unseen returns those of records that the named buffer does not hold, reusing
// their slice. A record with an id is known by that alone. One without is known
// by its line and time, and each stored record accounts for only one such, so
// that a real repeat is kept.
func (l *Log) Unseen(name string, records []Record) ([]Record, error) {
	ids := map[string]bool{}
	lines := map[string][]Millis{}
	if b := l.Buffer(name); b != nil && len(records) > 0 {
		if err := b.view(func(v *view) error { return v.gather(records, ids, lines) }); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(records, func(r Record) bool {
		if r.ID != "" {
			seen := ids[r.ID]
			ids[r.ID] = true
			return seen
		}
		times := lines[r.Line]
		i := slices.IndexFunc(times, func(t Millis) bool { return max(t-r.Time, r.Time-t) <= lineSlack })
		if i >= 0 {
			lines[r.Line] = slices.Delete(times, i, i+1)
		}
		return i >= 0
	}), nil
}

// gather notes the stored records that may be the same as any of records.
func (v *view) gather(records []Record, ids map[string]bool, lines map[string][]Millis) error {
	var hashes []uint64
	for i := range records {
		if r := &records[i]; r.ID != "" {
			hashes, ids[r.ID] = append(hashes, hashID(r.ID)), false
		} else {
			lines[r.Line] = nil
		}
	}
	note := func(stored []Record) {
		for i := range stored {
			r := &stored[i]
			if _, wanted := ids[r.ID]; wanted {
				ids[r.ID] = true
			} else if times, wanted := lines[r.Line]; wanted {
				lines[r.Line] = append(times, r.Time)
			}
		}
	}
	note(v.tail)
	first, last := slices.MinFunc(records, byPlace).Time, slices.MaxFunc(records, byPlace).Time
	var opened []Record
	return v.walk(StartOf(first-idSlack), EndOf(last+idSlack), false, func(_ []byte, b *block) (_ bool, err error) {
		if len(lines) > 0 || slices.ContainsFunc(hashes, func(hash uint64) bool { return b.ids.mayHold(hash, idProbes) }) {
			opened, err = b.open(opened)
			note(opened)
		}
		return true, err
	})
}
