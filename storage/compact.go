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
	s.db.writing.Lock()
	defer s.db.writing.Unlock()
	s.backlog.suspendThrottle()
	defer s.backlog.resumeThrottle()
	if err := s.writer.checkpointLocked(); err != nil {
		return 0, 0, err
	}
	temp := path + ".compacting"
	_ = os.Remove(temp) // a crash may have left one
	fresh, err := openBolt(temp)
	if err != nil {
		return 0, 0, err
	}
	before = sizeOf(path)
	if err = guard(func() error { return asDamage(bolt.Compact(fresh, s.db.bolt, compactStep)) }); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return 0, 0, errors.Join(err, fresh.Close(), os.Remove(temp))
	}
	s.db.replace(fresh)
	return before, sizeOf(path), syncDir(s.dir)
}
