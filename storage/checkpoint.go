package storage

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// buffersPerCommit is how many buffers one commit takes, since it holds all their pages in memory.
const buffersPerCommit = 500

// A checkpoint is the backlog on its way into bbolt.
type checkpoint struct {
	generation uint64
	size       int
	rows       map[row][]byte
	tails      []bufferTail
	// committed counts the tails that bbolt has.
	committed int
}

type bufferTail struct {
	buffer  *Buffer
	summary summary
	records []Record
}

// snapshot returns the backlog, sharing s.rows. The caller holds s.writing and s.mu.
func (s *Store) snapshot() checkpoint {
	f := checkpoint{size: s.backlog, rows: s.rows}
	for _, b := range s.dirty {
		f.tails = append(f.tails, bufferTail{b, b.summary, b.tail})
	}
	return f
}

// checkpoint moves the backlog into bbolt. If it fails, the backlog stays.
func (s *Store) checkpoint() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.checkpointLocked()
}

func (s *Store) checkpointLocked() error {
	var f checkpoint
	generation, file, journalErr := s.journal.rotate(func(take func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		take()
		f = s.snapshot()
		s.folded, s.rows = s.rows, map[row][]byte{}
	})
	f.generation = generation
	if file != nil { // a large fold may take longer than a power cut is allowed to cost
		journalErr = errors.Join(journalErr, file.Sync(), file.Close(), syncDir(s.dir))
	}
	if journalErr != nil {
		s.journal.markIncomplete(generation)
	}
	var err error
	if f.size > 0 {
		err = f.commit(s.db)
	}
	s.conclude(&f, err == nil)
	if err != nil {
		return cmp.Or(journalErr, err)
	}
	return s.journal.removeThrough(generation)
}

// commit writes f in steps. Until the last, the journal stands, and replaying it skips what the others hold.
func (f *checkpoint) commit(db *bolt.DB) error {
	// Unsorted inserts into one leaf are quadratic.
	slices.SortFunc(f.tails, func(a, b bufferTail) int {
		return cmp.Or(cmp.Compare(a.buffer.log.id, b.buffer.log.id), cmp.Compare(a.buffer.id, b.buffer.id))
	})
	for last := false; !last; {
		end := min(f.committed+buffersPerCommit, len(f.tails))
		last = end == len(f.tails)
		if err := db.Update(func(tx *bolt.Tx) error {
			if err := writeTails(tx, f.tails[f.committed:end]); err != nil || !last {
				return err
			}
			return f.writeRows(tx)
		}); err != nil {
			return err
		}
		f.committed = end
	}
	return nil
}

func writeTails(tx *bolt.Tx, tails []bufferTail) error {
	for _, t := range tails {
		s, err := openBlocks(tx, t.buffer)
		if s != nil {
			err = s.addTail(t.records, t.summary)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *checkpoint) writeRows(tx *bolt.Tx) error {
	for _, r := range slices.SortedFunc(maps.Keys(f.rows), row.compare) {
		if network := networkBucket(tx, r.network); network != nil {
			if err := put(network, r.table, r.key, f.rows[r]); err != nil {
				return err
			}
		}
	}
	return tx.Bucket(metaBucket).Put(checkpointKey, appendUints(nil, f.generation))
}

// conclude drops from memory what a fold has committed.
func (s *Store) conclude(f *checkpoint, whole bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range f.tails[:f.committed] {
		t.buffer.tail = append([]Record(nil), t.buffer.tail[len(t.records):]...)
	}
	s.dirty = slices.DeleteFunc(s.dirty, func(b *Buffer) bool { return len(b.tail) == 0 })
	s.folded = nil
	if !whole {
		maps.Copy(f.rows, s.rows)
		s.rows = f.rows
		return
	}
	s.backlog -= f.size
	s.buf.Broadcast()
}
