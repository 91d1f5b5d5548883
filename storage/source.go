package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/internal/boltpage"
)

// A source is a data folder or a backup that may be damaged, opened only for reading.
type source struct {
	// db is nil if the database cannot be opened at all, or is not safe for bbolt to read.
	db *bolt.DB
	// path is the file that begins with the database.
	path string
	// journals holds the entries that the database may lack, oldest first.
	journals []journalFile
	// kept holds the damaged journal files that an earlier recovery has read.
	kept []journalFile
	// uploads holds their files. For a backup it reads from backup.
	uploads fs.FS
	backup  *os.File
	// problems describes damage to its files as a whole.
	problems []string
}

type journalFile struct {
	name     string
	contents []byte
	// keptAs is the path of a damaged file that a recovery has kept, and is otherwise empty.
	keptAs string
}

func openSource(path string) (*source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	s := &source{}
	switch {
	case info.IsDir():
		err = s.openFolder(path)
	case filepath.Base(path) == fileName: // which is whole only with its journal
		err = s.openFolder(filepath.Dir(path))
	default:
		err = s.openBackup(path)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *source) close() {
	s.closeDatabase()
	if s.backup != nil {
		_ = s.backup.Close() // it was only read
	}
}

func (s *source) closeDatabase() {
	if s.db != nil {
		_ = s.db.Close() // nothing was written
	}
}

// openDatabase returns the size that the database should have.
func (s *source) openDatabase(path string) (size int64, err error) {
	if s.path = path; sizeOf(path) == 0 {
		s.problems = append(s.problems, path+" is empty or missing")
		return 0, nil
	}
	s.db, err = openWith(path, &bolt.Options{ReadOnly: true})
	if errors.Is(err, ErrCorrupt) {
		s.problems = append(s.problems, err.Error())
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	short := s.db.View(func(tx *bolt.Tx) error { size = tx.Size(); return checkLength(tx) })
	if short != nil {
		s.problems = append(s.problems, short.Error())
		// Mapped in full, a missing page faults. Otherwise it would be read from whatever memory follows.
		s.closeDatabase()
		s.db, err = openWith(path, &bolt.Options{ReadOnly: true, InitialMmapSize: int(size)})
	}
	if hazard := findHazards(path, wholeFile).Read; hazard != nil {
		s.problems = append(s.problems, hazard.Error())
		s.closeDatabase()
		s.db = nil
		return size, nil
	}
	if err == nil {
		err = catchFaults(func() error { _, err := formatOf(s.db); return err })
	}
	if errors.Is(err, ErrCorrupt) {
		return size, nil // the check finds it again
	}
	return size, err
}

func (s *source) openFolder(dir string) error {
	path, j := filepath.Join(dir, fileName), journal{dir: dir}
	if generations, err := j.generations(); err != nil {
		return err
	} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && len(generations) == 0 {
		return fmt.Errorf("%s is not a data folder; name one, or a backup", dir)
	}
	s.uploads = uploadsIn(dir)
	if _, err := s.openDatabase(path); err != nil {
		return err
	}
	generations, err := j.generations() // again, now that no other process can change them
	for _, generation := range generations {
		if err == nil && (s.db == nil || generation > lastCheckpoint(s.db)) {
			f := journalFile{name: filepath.Base(j.path(generation))}
			f.contents, err = os.ReadFile(j.path(generation))
			s.journals = append(s.journals, f)
		}
	}
	if err == nil {
		s.kept, err = keptJournals(dir)
	}
	return err
}

// lastCheckpoint returns the last journal generation that a database holds, or zero if that cannot be read.
func lastCheckpoint(db *bolt.DB) (generation uint64) {
	_ = catchFaults(func() error {
		return db.View(func(tx *bolt.Tx) error {
			generation, _ = binary.Uvarint(tx.Bucket(metaBucket).Get(checkpointKey))
			return nil
		})
	})
	return generation
}

func keptJournals(dir string) (kept []journalFile, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if name, ok := strings.CutPrefix(file.Name(), keptPrefix); ok && err == nil && strings.HasPrefix(name, journalPrefix) {
			f := journalFile{name: name, keptAs: filepath.Join(dir, file.Name())}
			f.contents, err = os.ReadFile(f.keptAs)
			kept = append(kept, f)
		}
	}
	return kept, err
}

// openBackup reads the backup where it is, since bbolt ignores what follows its pages.
func (s *source) openBackup(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	end, uploads := splitBackup(f, sizeOf(path))
	s.backup, s.uploads = f, uploads
	_, err = checkTrailer(f, end)
	if errors.As(err, new(syscall.Errno)) {
		return err
	} else if err != nil {
		s.problems = append(s.problems, fmt.Sprintf("%s cannot be restored: %v", path, err))
	}
	noTrailer := errors.Is(err, errNoTrailer) || end == 0
	if !noTrailer {
		end -= trailerSize
	}
	start, err := s.openDatabase(path)
	if s.db == nil && err == nil && noTrailer && !hasPages(f, end) {
		return fmt.Errorf("%s is not a data folder or a backup, or nothing is left of one", path)
	}
	if start == 0 || err != nil || start >= end {
		return err
	}
	if noTrailer {
		end = findTrailer(f, start, end)
	}
	entries, err := io.ReadAll(io.NewSectionReader(f, start, end-start))
	s.journals = []journalFile{{name: "backup", contents: entries}}
	return err
}

// hasPages reports whether any part of a file is a page of a database.
func hasPages(f *os.File, size int64) bool {
	for range boltpage.New(f, size).Nodes() {
		return true
	}
	return false
}
