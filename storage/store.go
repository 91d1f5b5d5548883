// Package storage keeps a bouncer's users, networks and history in one folder.
// docs/storage.md describes the format.
//
// Users and networks are committed to bbolt as they change. Everything that a
// running network produces is appended to a journal and held in memory, and a
// background goroutine folds it into bbolt in large steps.
//
// # Concurrency
//
// A Store and its logs are safe for concurrent use, and only one process can
// have a folder open. [Log.Append] and the methods whose names begin with Queue
// never wait for the disk. What they are given survives the process once
// [Store.Flush] has returned, and a power cut within a second.
package storage

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Errors that callers tell apart.
var (
	ErrLocked   = errors.New("another process has the data folder open")
	ErrExists   = errors.New("already exists")
	ErrNotFound = errors.New("does not exist")
)

// A Store is an open data folder.
type Store struct {
	dir     string
	journal *journal
	codec   codec
	report  func(error)
	// firstSeq is below every sequence number that this process gives out.
	firstSeq Seq

	// writing is held by whatever changes the database, and swapping by whatever replaces it.
	writing  sync.Mutex
	swapping sync.RWMutex
	db       *bolt.DB

	// mu guards all that is in memory, the logs' fields included. Nothing waits while holding it.
	mu   sync.Mutex
	logs map[NetworkID]*Log
	// owned spares a login from reading every network. It may list ones that are gone.
	owned  map[string][]NetworkID
	rows   map[row][]byte // not yet folded; nil deletes
	folded map[row][]byte // being folded
	dirty  []*Buffer      // those with a tail
	// backlog is the size of what is not yet folded.
	backlog int
	buf     sync.Cond // signalled when the backlog shrinks
	// stalled counts the reasons for which waiting would not shrink it.
	stalled int
	fault   error

	wakeFolder chan struct{}
	quit       chan struct{}
	background sync.WaitGroup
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
	db, err := openDatabase(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	s := &Store{
		dir: dir, db: db, codec: codec, report: report, logs: map[NetworkID]*Log{}, rows: map[row][]byte{},
		owned: map[string][]NetworkID{}, wakeFolder: make(chan struct{}, 1), quit: make(chan struct{}),
		// A power cut or a restore may have lost numbers that devices have seen.
		firstSeq: Seq(max(time.Now().Unix(), 0)) << seqPerSecondBits,
	}
	s.buf.L = &s.mu
	if err := s.loadOwners(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the networks in %s: %w", dir, err), db.Close())
	}
	if err := s.recover(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the journal in %s: %w", dir, err), db.Close())
	}
	s.background.Go(s.keepSyncing)
	s.background.Go(s.keepCheckpointing)
	return s, nil
}

// Close folds what is in memory and releases the folder. A failed fold is no
// error if the journal has it all, for the next [Open] to read.
func (s *Store) Close() error {
	close(s.quit)
	s.background.Wait()
	s.stall(1)
	foldErr, journalErr := s.checkpoint(), s.journal.close()
	if s.journal.complete() {
		foldErr = nil
	}
	return errors.Join(foldErr, journalErr, s.db.Close())
}

// signal wakes the goroutine that waits on c, without waiting for it.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
