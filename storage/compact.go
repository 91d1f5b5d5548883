package storage

import (
	"errors"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// compactStep is how many bytes one transaction of a compaction copies.
const compactStep = 16 << 20

// Compact rewrites the database without its free space, which also erases the
// last traces of what was deleted. Reading and appending go on meanwhile. It
// returns the file's size before and after.
func (s *Store) Compact() (before, after int64, err error) {
	path := filepath.Join(s.dir, fileName)
	before, old, err := s.compactInto(path)
	if old == nil {
		return 0, 0, err
	}
	// Closing waits for any backup that still reads the old file, so no lock is held.
	return before, sizeOf(path), errors.Join(err, old.Close())
}

// compactInto replaces the database at path, and returns the old one's size and handle.
func (s *Store) compactInto(path string) (before int64, old *bolt.DB, err error) {
	s.db.writing.Lock()
	defer s.db.writing.Unlock()
	s.backlog.suspendThrottle()
	defer s.backlog.resumeThrottle()
	if err := s.writer.checkpointLocked(); err != nil {
		return 0, nil, err
	}
	temp := path + ".compacting"
	_ = os.Remove(temp) // a crash may have left one
	fresh, err := openBolt(temp)
	if err != nil {
		return 0, nil, err
	}
	before = sizeOf(path)
	if err = bolt.Compact(fresh, s.db.bolt, compactStep); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return 0, nil, errors.Join(err, fresh.Close(), os.Remove(temp))
	}
	return before, s.db.replace(fresh), syncDir(s.dir)
}
