// Package storage keeps a bouncer's users, networks and history in one folder.
// docs/storage.md describes the format.
//
// Users and networks are committed to bbolt as they change. Everything that a
// running network produces is appended to a journal and held in memory, and a
// background goroutine commits it to bbolt in large steps, called checkpoints.
//
// # Concurrency
//
// A Store and its logs are safe for concurrent use, and only one process can
// have a folder open. [Log.Append] and the methods whose names begin with Queue
// never wait for the disk. What they are given survives the process once
// [Store.Flush] has returned, and a power cut within a second.
package storage

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Errors to test for with [errors.Is].
var (
	ErrLocked   = errors.New("another process has the data folder open")
	ErrExists   = errors.New("already exists")
	ErrNotFound = errors.New("does not exist")
)

// A Store is an open data folder. It gives access to the users, the networks and their logs.
type Store struct {
	dir     string
	db      *database
	codec   codec
	owners  ownerIndex
	backlog *backlog
	writer  *writer
	damage  *damageReports
	indexes idIndexes
	resized resizedNetworks
	// upgradedFrom is the format that Open found, if that was an older one.
	upgradedFrom int

	// logs holds the logs that have been loaded. backlog.mu guards it.
	logs map[NetworkID]*Log
	// firstSeq is below every sequence number that this process gives out.
	firstSeq Seq
}

// newStore returns a Store with no journal and no writer.
func newStore(dir string, db *bolt.DB, c codec) *Store {
	return &Store{dir: dir, db: &database{bolt: db}, codec: c, backlog: newBacklog(), damage: newDamageReports(), logs: map[NetworkID]*Log{}}
}

// Open opens the data folder dir, making it if need be. report is called, from
// any goroutine, when writes start to fail and, with nil, when they succeed again.
func Open(dir string, report func(error)) (*Store, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	codec, err := newCodec()
	if err != nil {
		return nil, err
	}
	if err := refuseLostDatabase(dir); err != nil {
		return nil, err
	}
	db, found, err := openDatabase(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	s := newStore(dir, db, codec)
	s.resized.wake = make(chan struct{}, 1)
	// A power cut or a restore may have lost numbers that devices have seen, so they come from the clock.
	s.firstSeq = Seq(max(time.Now().Unix(), 0)) << seqPerSecondBits
	if found < version {
		s.upgradedFrom = found
	}
	if err := catchFaults(s.load); err != nil {
		return nil, errors.Join(withRemedy(fmt.Errorf("cannot read %s: %w", dir, err)), db.Close())
	}
	s.writer = startWriter(s.db, s.backlog, report, s.reportDamage)
	return s, nil
}

func (s *Store) load() error {
	if err := s.loadOwners(); err != nil {
		return fmt.Errorf("%w: a network's settings: %w", ErrCorrupt, err)
	}
	if err := s.recoverJournal(); err != nil {
		return fmt.Errorf("its journal: %w", err)
	}
	return cmp.Or(s.loadDamage(), s.clearScratch())
}

// Upgraded returns the formats that [Open] converted the folder from and to. from is zero if it did not.
func (s *Store) Upgraded() (from, to int) { return s.upgradedFrom, version }

// Close takes a last checkpoint and releases the folder. A failed checkpoint is
// not an error if the journal is complete, because the next [Open] reads that.
func (s *Store) Close() error {
	return errors.Join(s.writer.close(), s.db.close())
}

// Flush hands all that has been appended or queued to the operating system. A
// failure is reported, and what failed stays in memory to be tried again.
func (s *Store) Flush() {
	s.writer.setError(s.backlog.journal.flush())
}

// Checkpoint moves the journal into the database now, so that a [Store.Close] soon after is quick. A failure is reported.
func (s *Store) Checkpoint() { s.writer.setError(s.writer.checkpoint()) }

// FlushAndThrottle flushes, and then waits while checkpoints are far behind. A
// source that calls it between reads cannot outrun the disk. It does not wait
// while the disk is failing.
func (s *Store) FlushAndThrottle() {
	s.Flush()
	s.backlog.throttle()
}
