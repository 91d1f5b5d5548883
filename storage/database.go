package storage

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "sluice.db"
	// version is the format that this code writes, and the newest that it reads.
	version = 2
	// lockWait is how long Open waits for another process to let go.
	lockWait = 200 * time.Millisecond

	// mmapReserve is address space mapped beyond the file. Outgrowing the map makes
	// a writer wait for every reader, and then every reader for it.
	mmapReserve = min(4<<30, math.MaxInt/8)
	// growthStep is how much the file grows at a time. bbolt's own is 16 MiB.
	growthStep = 64 << 10
)

var (
	metaBucket     = []byte("meta")
	usersBucket    = []byte("users")
	networksBucket = []byte("networks")
	versionKey     = []byte("version")
	checkpointKey  = []byte("folded")
)

func openBolt(path string) (*bolt.DB, error) {
	options := bolt.Options{Timeout: lockWait, InitialMmapSize: mmapReserve, FreelistType: bolt.FreelistMapType}
	if info, err := os.Stat(path); err == nil {
		options.InitialMmapSize += int(info.Size())
	}
	db, err := bolt.Open(path, 0o600, &options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	db.AllocSize = growthStep
	return db, nil
}

// openDatabase lays out a new database, upgrades an old one, and refuses one from a later release.
func openDatabase(path string) (*bolt.DB, error) {
	before, _ := os.Stat(path)
	db, err := openBolt(path)
	if err != nil {
		return nil, err
	}
	if after, _ := os.Stat(path); before != nil && !os.SameFile(before, after) {
		// We waited for the lock of a file that a compaction has since replaced.
		return nil, errors.Join(ErrLocked, db.Close())
	}
	found, err := formatOf(db)
	if err == nil && found < version {
		err = db.Update(createBuckets)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// formatOf returns zero for a database that is not laid out, and an error for one that is too new.
func formatOf(db *bolt.DB) (found int, err error) {
	err = db.View(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return nil
		}
		if found, err = strconv.Atoi(string(meta.Get(versionKey))); err != nil || found > version {
			return fmt.Errorf("it has format %q and this sluice reads up to %d; upgrade sluice", meta.Get(versionKey), version)
		}
		return nil
	})
	return found, err
}

// createBuckets is also the upgrade from format 1, all of which is valid in format 2.
func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, usersBucket, networksBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(version)))
}

func (s *Store) view(read func(*bolt.Tx) error) error {
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	return s.db.View(read)
}

func (s *Store) update(write func(*bolt.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.db.Update(write)
}
