package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// commitPause is the least time between two commits of queued writes. It
	// spares a small board's flash.
	commitPause = time.Second

	// maxQueued bounds the queue while the disk is failing. Past it, writes to
	// further rows are dropped.
	maxQueued = 1_000_000
)

// A row is the address of a queued write.
type row struct {
	network NetworkID
	table   table
	key     string
}

func (r row) compare(other row) int {
	return cmp.Or(cmp.Compare(r.network, other.network), cmp.Compare(r.table, other.table), cmp.Compare(r.key, other.key))
}

// A writeQueue gathers the writes of all networks into few commits. Only the
// last write to a row is made, and writes that fail are tried again.
type writeQueue struct {
	db         *bolt.DB
	wake, quit chan struct{}
	done       chan struct{}

	// flushing is held while writes are neither pending nor committed.
	flushing sync.Mutex

	mu      sync.Mutex
	pending map[row][]byte // nil deletes
}

func startWriteQueue(db *bolt.DB, report func(error)) *writeQueue {
	q := &writeQueue{
		db: db, pending: map[row][]byte{},
		wake: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	go q.run(report)
	return q
}

func (q *writeQueue) add(r row, value []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, queued := q.pending[r]; queued || len(q.pending) < maxQueued {
		q.pending[r] = value
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// overlay applies the pending writes of one table to its rows.
func (q *writeQueue) overlay(id NetworkID, t table, rows map[string][]byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for r, value := range q.pending {
		switch {
		case r.network != id || r.table != t:
		case value == nil:
			delete(rows, r.key)
		default:
			rows[r.key] = value
		}
	}
}

func (q *writeQueue) run(report func(error)) {
	defer close(q.done)
	failing := false
	for {
		if !failing {
			select {
			case <-q.wake:
			case <-q.quit:
				return
			}
		}
		if err := q.flush(); failing != (err != nil) {
			failing = err != nil
			report(err)
		}
		select {
		case <-time.After(commitPause):
		case <-q.quit:
			return
		}
	}
}

func (q *writeQueue) stop() error {
	close(q.quit)
	<-q.done
	return q.flush()
}

func (q *writeQueue) flush() error {
	q.flushing.Lock()
	defer q.flushing.Unlock()
	q.mu.Lock()
	batch := q.pending
	q.pending = map[row][]byte{}
	q.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	err := q.db.Update(func(tx *bolt.Tx) error {
		// Unsorted inserts into one leaf are quadratic.
		for _, r := range slices.SortedFunc(maps.Keys(batch), row.compare) {
			if network := networkBucket(tx, r.network); network != nil {
				if err := put(network, r.table, r.key, batch[r]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		maps.Copy(batch, q.pending)
		q.pending = batch
	}
	return err
}
