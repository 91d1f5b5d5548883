package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

// compactStep is how many bytes one transaction of a compaction copies.
const compactStep = 16 << 20

// Backup writes a copy of everything stored so far, which [Restore] takes.
func (s *Store) Backup(w io.Writer) error {
	if err := s.fold(); err != nil {
		return err
	}
	return s.view(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(w)
		return err
	})
}

// Restore makes dir, which must hold no data, a data folder with the contents of a backup.
func Restore(dir string, backup io.Reader) error {
	if err := makePrivate(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, fileName)
	generations, _ := (&journal{dir: dir}).generations()
	if _, err := os.Stat(path); err == nil || len(generations) > 0 {
		return fmt.Errorf("%s already holds data; move it away, or choose another folder with --data", dir)
	}
	return WriteFile(path, func(f *os.File) error {
		if _, err := io.Copy(f, backup); err != nil {
			return err
		}
		if err := verify(f.Name()); err != nil {
			return fmt.Errorf("this is not a whole backup that can be restored: %w", err)
		}
		return nil
	})
}

func verify(path string) error {
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Reading a page beyond the end of the file would crash, so the size comes first.
	if err := db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return errors.New("it is cut short")
		}
		var first error
		for err := range tx.Check() {
			first = cmp.Or(first, err)
		}
		return first
	}); err != nil {
		return err
	}
	found, err := formatOf(db)
	if err == nil && found == 0 {
		err = errors.New("it is some other program's database")
	}
	return err
}

// WriteFile makes a new file, for its owner alone, that appears whole and
// durable or not at all. It does not replace one that exists.
func WriteFile(path string, fill func(*os.File) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s %w; choose another name", path, ErrExists)
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(fill(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// Compact rewrites the database without its free space, which also erases the
// last traces of what was deleted. Reading and appending go on meanwhile. It
// returns the file's size before and after.
func (s *Store) Compact() (before, after int64, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.stall(1)
	defer s.stall(-1)
	if err := s.foldLocked(); err != nil {
		return 0, 0, err
	}
	path := filepath.Join(s.dir, fileName)
	temp := path + ".compacting"
	_ = os.Remove(temp) // a crash may have left one
	fresh, err := openBolt(temp)
	if err != nil {
		return 0, 0, err
	}
	before = sizeOf(path)
	if err = bolt.Compact(fresh, s.db, compactStep); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return 0, 0, errors.Join(err, fresh.Close(), os.Remove(temp))
	}
	s.swapping.Lock()
	old := s.db
	s.db = fresh
	s.swapping.Unlock()
	return before, sizeOf(path), errors.Join(syncDir(s.dir), old.Close())
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
