package storage

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// A power cut costs no more than syncEvery, and the time that a sync takes.
	syncEvery = 800 * time.Millisecond

	// A fold rewrites at least a page for each buffer that it touches, so it
	// waits for a backlog of foldPerBuffer for each, within these bounds.
	minFold       = 512 << 10
	maxFold       = 4 << 20
	foldPerBuffer = 2 << 10

	// foldStep is how many buffers one commit takes, since it holds all their pages in memory.
	foldStep = 500

	// A smaller backlog is folded once it has been still for foldPause, if it
	// is worth it, and in any case after foldAge.
	foldPause = time.Second
	worthFold = 128 << 10
	foldAge   = 10 * time.Minute

	// maxBacklog bounds memory while the disk is failing. Past it, nothing more is stored.
	maxBacklog = 128 << 20
	// retryEvery is how often a fold is tried while the disk is failing.
	retryEvery = 5 * time.Second
)

// Flush hands all that has been appended or queued to the operating system. A
// failure is reported, and what failed stays in memory to be tried again.
func (s *Store) Flush() {
	s.setFault(s.journal.flush())
}

// Settle flushes, and then waits while folding is far behind, so that a source
// which calls it between reads cannot outrun the disk. It does not wait while
// the disk is failing.
func (s *Store) Settle() {
	s.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.backlog > 2*s.foldSize() && s.stalled == 0 && s.fault == nil {
		signal(s.wakeFolder)
		s.room.Wait()
	}
}

// foldSize returns the backlog that calls for a fold. The caller holds s.mu.
func (s *Store) foldSize() int { return min(max(len(s.dirty)*foldPerBuffer, minFold), maxFold) }

// grow counts an entry into the backlog. The caller holds s.mu.
func (s *Store) grow(size int) {
	before, limit := s.backlog, s.foldSize()
	if s.backlog += size; before == 0 || before < limit && s.backlog >= limit {
		signal(s.wakeFolder)
	}
}

func (s *Store) stall(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stalled += change
	s.room.Broadcast()
}

// setFault notes that a write has failed, unless err is nil.
func (s *Store) setFault(err error) {
	if err == nil {
		return
	}
	s.mu.Lock()
	first := s.fault == nil
	s.fault = err
	s.room.Broadcast()
	s.mu.Unlock()
	if first {
		signal(s.wakeFolder)
		s.report(err)
	}
}

// retry ends a fault if both the database and the journal can be written. A
// fold alone does not show that, since bbolt may have free pages on a full disk.
func (s *Store) retry() {
	if s.fold() == nil && s.journal.probe() == nil {
		s.clearFault()
	}
}

// clearFault ends a fault, unless the journal has failed again since the last fold began.
func (s *Store) clearFault() {
	s.mu.Lock()
	cleared := s.journal.whole()
	if cleared {
		s.fault = nil
	}
	s.mu.Unlock()
	if cleared {
		s.report(nil)
	}
}

// sleep waits for d, or for wake if that is not nil. It reports whether the Store is still open.
func (s *Store) sleep(d time.Duration, wake chan struct{}) bool {
	var elapsed <-chan time.Time
	if d > 0 {
		elapsed = time.After(d)
	}
	select {
	case <-elapsed:
	case <-wake:
	case <-s.quit:
		return false
	}
	return true
}

func (s *Store) keepSyncing() {
	for s.sleep(0, s.journal.unsynced) && s.sleep(syncEvery, nil) {
		s.setFault(errors.Join(s.journal.flush(), s.journal.sync()))
	}
}

func (s *Store) keepFolding() {
	seen, seenAt, since := 0, time.Now(), time.Now()
	for open := true; open; {
		s.mu.Lock()
		backlog, limit, failing := s.backlog, s.foldSize(), s.fault != nil
		s.mu.Unlock()
		if backlog != seen {
			seen, seenAt = backlog, time.Now()
		}
		switch {
		case failing:
			if open = s.sleep(retryEvery, nil); open {
				s.retry()
			}
		case backlog == 0:
			open, since = s.sleep(0, s.wakeFolder), time.Now()
		case backlog >= limit, backlog >= worthFold && time.Since(seenAt) >= foldPause, time.Since(since) >= foldAge:
			s.setFault(s.fold())
			since = time.Now()
		default:
			open = s.sleep(foldPause, s.wakeFolder)
		}
	}
}

// A fold is the backlog on its way into bbolt.
type fold struct {
	generation uint64
	size       int
	rows       map[row][]byte
	tails      []foldedTail
	// committed counts the tails that bbolt has.
	committed int
}

type foldedTail struct {
	buffer  *Buffer
	summary summary
	records []Record
}

// unfolded returns the backlog, sharing s.rows. The caller holds s.writing and s.mu.
func (s *Store) unfolded() fold {
	f := fold{size: s.backlog, rows: s.rows}
	for _, b := range s.dirty {
		f.tails = append(f.tails, foldedTail{b, b.summary, b.tail})
	}
	return f
}

// fold moves the backlog into bbolt. If it fails, the backlog stays.
func (s *Store) fold() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.foldLocked()
}

func (s *Store) foldLocked() error {
	var f fold
	generation, file, journalErr := s.journal.rotate(func(take func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		take()
		f = s.unfolded()
		s.folded, s.rows = s.rows, map[row][]byte{}
	})
	f.generation = generation
	if file != nil { // a large fold may take longer than a power cut is allowed to cost
		journalErr = errors.Join(journalErr, file.Sync(), file.Close(), syncDir(s.dir))
	}
	if journalErr != nil {
		s.journal.lose(generation)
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
func (f *fold) commit(db *bolt.DB) error {
	// Unsorted inserts into one leaf are quadratic.
	slices.SortFunc(f.tails, func(a, b foldedTail) int {
		return cmp.Or(cmp.Compare(a.buffer.log.id, b.buffer.log.id), cmp.Compare(a.buffer.id, b.buffer.id))
	})
	for last := false; !last; {
		end := min(f.committed+foldStep, len(f.tails))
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

func writeTails(tx *bolt.Tx, tails []foldedTail) error {
	for _, t := range tails {
		s, err := openShelf(tx, t.buffer)
		if s != nil {
			err = s.fold(t.records, t.summary)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fold) writeRows(tx *bolt.Tx) error {
	for _, r := range slices.SortedFunc(maps.Keys(f.rows), row.compare) {
		if network := networkBucket(tx, r.network); network != nil {
			if err := put(network, r.table, r.key, f.rows[r]); err != nil {
				return err
			}
		}
	}
	return tx.Bucket(metaBucket).Put(foldedKey, appendUints(nil, f.generation))
}

// conclude drops from memory what a fold has committed.
func (s *Store) conclude(f *fold, whole bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range f.tails[:f.committed] {
		t.buffer.tail = append([]Record(nil), t.buffer.tail[len(t.records):]...)
	}
	s.dirty = slices.DeleteFunc(s.dirty, func(b *Buffer) bool { return len(b.tail) == 0 })
	if s.folded = nil; !whole {
		maps.Copy(f.rows, s.rows)
		s.rows = f.rows
		return
	}
	s.backlog -= f.size
	s.room.Broadcast()
}
