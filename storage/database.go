package storage

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "sluice.db"
	// version is the format that this code writes, and the newest that it reads.
	version = 3
	// Format is that, for other packages.
	Format = version
	// lockWait is how long Open waits for another process to release the file.
	lockWait = 200 * time.Millisecond

	// mmapReserve is address space mapped beyond the file. Outgrowing the map makes
	// a writer wait for every reader, and then every reader for it.
	mmapReserve      = min(4<<30, math.MaxInt/8)
	smallMmapReserve = 64 << 20
	// growthStep is how much the file grows at a time. bbolt's own is 16 MiB.
	growthStep = 64 << 10
)

var (
	metaBucket     = []byte("meta")
	usersBucket    = []byte("users")
	userDataBucket = []byte("userdata")
	networksBucket = []byte("networks")
	versionKey     = []byte("version")
	checkpointKey  = []byte("folded") // the last journal generation that a checkpoint has committed
)

func openBolt(path string) (db *bolt.DB, err error) {
	// A limit on address space, such as ulimit -v, may leave no room for the whole reserve.
	for _, reserve := range []int{mmapReserve, smallMmapReserve, 0} {
		db, err = openWith(path, &bolt.Options{InitialMmapSize: reserve + int(sizeOf(path)), FreelistType: bolt.FreelistMapType})
		if !errors.Is(err, syscall.ENOMEM) {
			break
		}
	}
	if err == nil {
		db.AllocSize = growthStep
	}
	return db, err
}

func openWith(path string, options *bolt.Options) (db *bolt.DB, err error) {
	// bbolt does not release the file if it panics on a damaged page.
	var file *os.File
	options.Timeout, options.OpenFile = lockWait, func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		file, err = os.OpenFile(name, flag, mode)
		return file, err
	}
	err = catchFaults(func() (err error) {
		db, err = bolt.Open(path, 0o600, options)
		return err
	})
	switch {
	case err == nil:
		return db, nil
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case errors.Is(err, ErrCorrupt):
		_ = file.Close() // nothing was written
	default:
		err = asDamage(err)
	}
	return nil, fmt.Errorf("cannot open %s: %w", path, err)
}

// openDatabase initialises a new database, upgrades an old one, and refuses one that is cut
// short or from a later release. It also returns the format that it found, or zero for a new one.
func openDatabase(path string) (*bolt.DB, int, error) {
	before, _ := os.Stat(path)
	if before != nil {
		if err := refuseUnsafeDatabase(path); err != nil {
			return nil, 0, withRemedy(err)
		}
	}
	db, err := openBolt(path)
	if err != nil {
		return nil, 0, withRemedy(err)
	}
	if after, _ := os.Stat(path); before != nil && !os.SameFile(before, after) {
		// We waited for the lock of a file that a compaction has since replaced.
		return nil, 0, errors.Join(ErrLocked, db.Close())
	}
	var found int
	if err := catchFaults(func() (err error) {
		if found, err = formatOf(db); err == nil && found < version {
			err = db.Update(createBuckets)
		}
		return err
	}); err != nil {
		return nil, 0, errors.Join(withRemedy(fmt.Errorf("cannot open %s: %w", path, err)), db.Close())
	}
	return db, found, nil
}

// formatOf returns zero for a database that has no buckets yet, and an error for one that is too new.
func formatOf(db *bolt.DB) (found int, err error) {
	err = db.View(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return nil
		}
		if found, err = strconv.Atoi(string(meta.Get(versionKey))); err != nil {
			return fmt.Errorf("%w: its format is not a number", ErrCorrupt)
		}
		if found > version {
			return fmt.Errorf("it has format %q and this sluice reads up to %d; upgrade sluice", meta.Get(versionKey), version)
		}
		return nil
	})
	return found, err
}

// createBuckets is also the upgrade from formats 1 and 2, all of which is valid in format 3.
func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, usersBucket, userDataBucket, networksBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(version)))
}

// A database is a bbolt handle that a compaction can replace while others use it.
// A transaction that meets a damaged page fails with [ErrCorrupt].
type database struct {
	// writing is held by whatever changes the database, and replacing by whatever replaces the handle.
	writing   sync.Mutex
	replacing sync.RWMutex
	bolt      *bolt.DB
	// retired counts the replaced handles that are not closed yet.
	retired sync.WaitGroup
}

func (db *database) view(read func(*bolt.Tx) error) error {
	db.replacing.RLock()
	defer db.replacing.RUnlock()
	return guard(func() error { return db.bolt.View(read) })
}

// longView is view for a read that may stall. A compaction can replace the handle meanwhile,
// and so holds up no other reader. Nothing is written between begin and the start of the transaction.
func (db *database) longView(begin func(), read func(*bolt.Tx) error) error {
	db.writing.Lock()
	release := sync.OnceFunc(db.writing.Unlock)
	defer release()
	begin()
	return guard(func() error {
		return db.bolt.View(func(tx *bolt.Tx) error {
			release()
			return read(tx)
		})
	})
}

func (db *database) update(write func(*bolt.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return guard(func() error { return db.bolt.Update(write) })
}

// replace switches to another handle. The caller holds db.writing.
func (db *database) replace(fresh *bolt.DB) {
	db.replacing.Lock()
	defer db.replacing.Unlock()
	old := db.bolt
	db.bolt = fresh
	// Closing waits for any backup that still reads the old file. That is unlinked, so an error loses nothing.
	db.retired.Go(func() { _ = old.Close() })
}

func (db *database) close() error {
	db.retired.Wait()
	return db.bolt.Close()
}
