package storage

import (
	"bufio"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/wire"
)

// UnplacedFile is the file, in a repaired folder, with the records that could not be given to a user.
const UnplacedFile = "unplaced.jsonl"

// An unplacedRecord is a line of [UnplacedFile].
type unplacedRecord struct {
	Network NetworkID `json:"network,omitempty"`
	Time    string    `json:"time"`
	ID      string    `json:"id"`
	Tags    string    `json:"tags,omitempty"`
	Line    string    `json:"line"`
}

// A recordKey is the same for every copy of a record.
type recordKey struct {
	SortKey
	id string
}

// writeUnplaced writes each record that was found and that no network has, once, and returns how many that is.
func (s *salvager) writeUnplaced(tx *bolt.Tx, path string) (int, error) {
	records := s.unplaced(tx)
	if len(records) == 0 {
		return 0, nil
	}
	keys := slices.SortedFunc(maps.Keys(records), func(a, b recordKey) int {
		return cmp.Or(cmp.Compare(records[a].Network, records[b].Network), a.Compare(b.SortKey), cmp.Compare(a.id, b.id))
	})
	return len(keys), WriteFile(path, func(f *os.File) error {
		out := bufio.NewWriter(f)
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		for _, key := range keys {
			if err := lines.Encode(records[key]); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

func (s *salvager) unplaced(tx *bolt.Tx) map[recordKey]unplacedRecord {
	records := map[recordKey]unplacedRecord{}
	add := func(id NetworkID, r *Record) {
		if s.noteRedaction(r); networkBucket(tx, id) == nil && !s.wasRemoved(id) {
			records[recordKey{r.SortKey(), r.ID}] = unplacedRecord{id, r.Time.Time().Format(wire.TimeFormat), r.ID, r.Tags, r.Line}
		}
	}
	for _, b := range s.blocks {
		if b.free {
			continue
		}
		owner := b.owner
		if b.key == nil && networkBucket(tx, owner) != nil { // its buffer is not known
			owner = 0
		}
		for _, r := range s.codec.recordsIn(b.stored) {
			add(owner, &r)
		}
	}
	s.eachJournalRecord(add)
	if len(records) == 0 {
		return nil
	}
	(&treeWalk{value: func(_ bucketPath, _, stored []byte) {
		for _, r := range s.codec.recordsIn(stored) {
			s.noteRedaction(&r)
			delete(records, recordKey{r.SortKey(), r.ID})
		}
	}}).walk(tx.Bucket(networksBucket), nil)
	maps.DeleteFunc(records, func(key recordKey, _ unplacedRecord) bool { return s.redacted[key.id] })
	return records
}
