// Package storage keeps a bouncer's users, networks, channels and cached
// profiles in one folder. docs/storage.md describes the format.
//
// # Concurrency
//
// A Store is safe for concurrent use, and only one process can have a folder
// open. Methods whose names begin with Queue never wait for the disk.
package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "sluice.db"
	// version is the format that this code writes, and the newest that it reads.
	version = 1
	// lockWait is how long Open waits for another process to let go.
	lockWait = 200 * time.Millisecond
)

var (
	metaBucket     = []byte("meta")
	usersBucket    = []byte("users")
	networksBucket = []byte("networks")
	versionKey     = []byte("version")
)

// Errors that callers tell apart.
var (
	ErrLocked   = errors.New("another process has the data folder open")
	ErrExists   = errors.New("already exists")
	ErrNotFound = errors.New("does not exist")
)

// A Store is an open data folder.
type Store struct {
	db    *bolt.DB
	queue *writeQueue
}

// Open opens the data folder dir, making it if need be. report is called, from
// another goroutine, when queued writes start to fail and, with nil, when they
// succeed again.
func Open(dir string, report func(error)) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	path := filepath.Join(dir, fileName)
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	if err := prepare(db); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	return &Store{db: db, queue: startWriteQueue(db, report)}, nil
}

// Close writes what is queued and releases the folder.
func (s *Store) Close() error {
	return errors.Join(s.queue.stop(), s.db.Close())
}

// makePrivate makes dir for its owner alone. A folder that already holds
// something may have other uses, and is left as it is.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// prepare lays out a new database, and refuses one from a later release.
func prepare(db *bolt.DB) error {
	var found string
	err := db.View(func(tx *bolt.Tx) error {
		if meta := tx.Bucket(metaBucket); meta != nil {
			found = string(meta.Get(versionKey))
		}
		return nil
	})
	switch {
	case err != nil, found == strconv.Itoa(version):
		return err
	case found != "":
		return fmt.Errorf("it has format %q and this sluice reads up to %d; upgrade sluice", found, version)
	}
	return db.Update(func(tx *bolt.Tx) error {
		for _, name := range [][]byte{metaBucket, usersBucket, networksBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(version)))
	})
}
