package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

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
	codec, err := newCodec()
	if err != nil {
		return err
	}
	return WriteFile(path, func(f *os.File) error {
		size, err := io.Copy(f, backup)
		if err != nil {
			return err
		}
		size, files := splitBackup(f, size)
		var uploads []Upload
		database, entries, err := unpack(f, size)
		if err == nil {
			uploads, err = verify(f.Name(), database)
		}
		if err != nil {
			return fmt.Errorf("this is not a whole backup that can be restored: %w; try 'sluice check --repair' on it", err)
		}
		// A lost file keeps its row, so that a check names it.
		if _, err := copyUploads(dir, files, uploads); err != nil {
			return err
		}
		if err := f.Truncate(database); err != nil {
			return err
		}
		if checkPageUse(f.Name()) != nil {
			if err := rewrite(f.Name()); err != nil {
				return err
			}
		}
		return commitEntries(f.Name(), codec, entries)
	})
}

// unpack checks a backup's trailer, and returns the size of its database and its journal entries.
func unpack(f *os.File, size int64) (database int64, entries []byte, err error) {
	if database, err = checkTrailer(f, size); err != nil {
		return 0, nil, err
	}
	entries = make([]byte, size-trailerSize-database)
	_, err = f.ReadAt(entries, database)
	return database, entries, err
}

var errNoTrailer = errors.New("it is cut short, or was not made by 'sluice backup'")

// checkTrailer verifies a backup's checksum, and returns the size of its database.
func checkTrailer(f *os.File, size int64) (database int64, err error) {
	if size == 0 {
		return 0, errors.New("it is empty")
	}
	var trailer [trailerSize]byte
	end := size - trailerSize
	if _, err := f.ReadAt(trailer[:], max(end, 0)); err != nil || string(trailer[trailerSize-len(backupMagic):]) != backupMagic {
		return 0, errNoTrailer
	}
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(f, 0, size-checksumAndMagicSize)); err != nil {
		return 0, err
	}
	database = int64(binary.LittleEndian.Uint64(trailer[:]))
	if sum.Sum32() != binary.LittleEndian.Uint32(trailer[trailerSize-checksumAndMagicSize:]) || database <= 0 || database > end {
		return 0, errors.New("it has been damaged since it was made")
	}
	return database, nil
}

// verify finds damage that a database of some size already had when it was copied, and returns its uploads.
func verify(path string, size int64) (uploads []Upload, err error) {
	db, err := openWith(path, &bolt.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := findHazards(path, wholeFile).Read; err != nil {
		return nil, err
	}
	if err := db.View(func(tx *bolt.Tx) error {
		if tx.Size() > size {
			return fileError("its database is cut short")
		}
		uploads = readableUploads(tx)
		return checkRestorable(tx)
	}); err != nil {
		return nil, err
	}
	_, err = formatOf(db)
	return uploads, err
}

// rewrite replaces a database with a copy, which has a new list of free pages. A backup
// cannot verify that list, because it changes meanwhile, so a restore must not refuse a bad one.
func rewrite(path string) error {
	fresh := path + ".rewriting"
	defer os.Remove(fresh)
	if err := copyDatabase(path, fresh, nil); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

// commitEntries commits journal entries to a database that no Store has open.
func commitEntries(path string, c codec, entries []byte) error {
	db, _, err := openDatabase(path)
	if err != nil {
		return err
	}
	s := newStore(filepath.Dir(path), db, c)
	if _, err = readJournal("", entries, s.applyEntry); err == nil {
		all := s.backlog.snapshot()
		if err = all.commit(db); err == nil && len(all.held.networks()) > 0 {
			err = withRemedy(fileError("the backup's latest changes cannot be written to its database"))
		}
	}
	for _, d := range s.UntoldDamage() { // with no journal, s could not save these itself
		err = errors.Join(err, db.Update(func(tx *bolt.Tx) error {
			return put(networkBucket(tx, d.NetworkID), damageTable, d.ID, d.encode())
		}))
	}
	return errors.Join(err, db.Close())
}
