package storage

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "sluice.db"
	// version is the format that this code writes, and the newest that it reads.
	version = 2
	// lockWait is how long Open waits for another process to release the file.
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
	checkpointKey  = []byte("folded") // the last journal generation that a checkpoint has committed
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

// openDatabase initialises a new database, upgrades an old one, and refuses one from a later release.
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

// formatOf returns zero for a database that has no buckets yet, and an error for one that is too new.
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

// A database is a bbolt handle that a compaction can replace while others use it.
type database struct {
	// writing is held by whatever changes the database, and replacing by whatever replaces the handle.
	writing   sync.Mutex
	replacing sync.RWMutex
	bolt      *bolt.DB
}

func (db *database) view(read func(*bolt.Tx) error) error {
	db.replacing.RLock()
	defer db.replacing.RUnlock()
	return db.bolt.View(read)
}

func (db *database) update(write func(*bolt.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return db.bolt.Update(write)
}

// replace switches to another handle, and returns the old one. The caller holds db.writing.
func (db *database) replace(fresh *bolt.DB) (old *bolt.DB) {
	db.replacing.Lock()
	defer db.replacing.Unlock()
	old, db.bolt = db.bolt, fresh
	return old
}
