package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
)

// catchFaults turns a panic or a memory fault in read into an error. bbolt
// trusts its pages, so that is how a damaged or missing one shows.
func catchFaults(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: a page of the database cannot be read (%v)", ErrCorrupt, cause)
		}
	}()
	return read()
}

// guard runs a transaction of an open store, so that a damaged page fails only that.
func guard(transaction func() error) error { return withRemedy(catchFaults(transaction)) }

// asDamage is for an error of bbolt's from reading a database. Unless the system has caused it, the file has.
func asDamage(err error) error {
	if err == nil || errors.As(err, new(syscall.Errno)) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}

var errRemedy = errors.New("restore a backup with 'sluice restore', or save what is readable with 'sluice check --repair'")

// withRemedy adds what to do to an error that is due to damage.
func withRemedy(err error) error {
	if !errors.Is(err, ErrCorrupt) || errors.Is(err, errRemedy) {
		return err
	}
	return fmt.Errorf("%w; %w", err, errRemedy)
}

// A fileError says that a whole file is damaged.
type fileError string

func (e fileError) Error() string { return string(e) }

func (fileError) Unwrap() error { return ErrCorrupt }

// IsAbsent reports whether dir is known to hold no data, so that [Open] would start afresh.
func IsAbsent(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, fileName))
	return errors.Is(err, fs.ErrNotExist) && refuseLostDatabase(dir) == nil
}

// refuseLostDatabase keeps a folder that has lost its database from passing for a new one.
func refuseLostDatabase(dir string) error {
	path := filepath.Join(dir, fileName)
	generations, _ := (&journal{dir: dir}).generations()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && len(generations) > 0 {
		return fmt.Errorf("%s is missing, though its journal is there; put it back, or restore a backup into another folder with 'sluice restore'", path)
	}
	return nil
}

// refuseUnsafeDatabase must come before opening a database for writing. That would initialise
// an empty file, read pages beyond the end of a short one, and believe a damaged length or pointer.
func refuseUnsafeDatabase(path string) error {
	if sizeOf(path) == 0 {
		time.Sleep(lockWait) // another process may be creating it
	}
	if sizeOf(path) == 0 {
		return fmt.Errorf("%s is empty, so its data is lost; restore a backup into another folder with 'sluice restore', or move this folder away to start afresh", path)
	}
	db, err := openWith(path, &bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	if err = db.View(checkLength); err == nil {
		hazards := findHazards(path, openCheckLimit)
		err = cmp.Or(hazards.Read, hazards.Write)
	}
	return errors.Join(err, db.Close())
}

func checkLength(tx *bolt.Tx) error {
	if path := tx.DB().Path(); sizeOf(path) < tx.Size() {
		return fileError(fmt.Sprintf("%s is cut short: it has %d of its %d bytes", path, sizeOf(path), tx.Size()))
	}
	return nil
}
