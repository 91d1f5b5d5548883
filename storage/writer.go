package storage

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// A power cut costs no more than syncEvery, and the time that a sync takes.
	syncEvery = 800 * time.Millisecond

	// A backlog that is too small to be due gets a checkpoint once it has not
	// grown for idleDelay, if it has minIdleCheckpoint bytes, and in any case
	// after maxBacklogAge.
	idleDelay         = time.Second
	minIdleCheckpoint = 128 << 10
	maxBacklogAge     = 10 * time.Minute

	// retryEvery is how often a checkpoint is tried while the disk is failing.
	retryEvery = 5 * time.Second

	// maxHeld bounds the memory of records that a damaged page holds back. Past it, the disk counts as failing.
	maxHeld = maxBacklog / 4
)

// A writer gets the backlog onto the disk in the background: it syncs the
// journal, takes checkpoints, and retries while the disk is failing.
type writer struct {
	db      *database
	backlog *backlog
	journal *journal
	report  func(error)
	damaged func(Damage)

	quit    chan struct{}
	running sync.WaitGroup
}

func startWriter(db *database, b *backlog, report func(error), damaged func(Damage)) *writer {
	w := &writer{db: db, backlog: b, journal: b.journal, report: report, damaged: damaged, quit: make(chan struct{})}
	w.running.Go(w.keepSyncing)
	w.running.Go(w.keepCheckpointing)
	return w
}

func (w *writer) stop() {
	close(w.quit)
	w.running.Wait()
}

// close stops the writer, takes a last checkpoint and closes the journal.
func (w *writer) close() error {
	w.stop()
	w.backlog.suspendThrottle()
	checkpointErr, journalErr := w.checkpoint(), w.journal.close()
	if w.journal.complete() {
		checkpointErr = nil
	}
	return errors.Join(checkpointErr, journalErr)
}

// checkpoint moves the backlog into bbolt. If it fails, the backlog stays in memory.
func (w *writer) checkpoint() error {
	w.db.writing.Lock()
	defer w.db.writing.Unlock()
	return w.checkpointLocked()
}

// checkpointLocked is checkpoint for a caller that holds the database's write lock.
func (w *writer) checkpointLocked() error {
	var c checkpoint
	generation, file, journalErr := w.journal.rotate(func(takeEntries func()) {
		b := w.backlog
		b.mu.Lock()
		defer b.mu.Unlock()
		takeEntries()
		c = b.snapshot()
		b.committing, b.rows = b.rows, map[row][]byte{}
	})
	c.generation = generation
	if file != nil { // sync first, because a large commit may take longer than syncEvery
		journalErr = errors.Join(journalErr, file.Sync(), file.Close(), syncDir(w.journal.dir))
	}
	if journalErr != nil {
		w.journal.markIncomplete(generation)
	}
	var err error
	if c.size > 0 || len(c.tails) > 0 || len(c.rows) > 0 {
		err = c.commit(w.db.bolt)
	}
	w.requeue(c.held.rows)
	w.backlog.finishCheckpoint(&c, err == nil)
	if err != nil {
		return cmp.Or(journalErr, err)
	}
	blocked := c.held.networks()
	if len(blocked) == 0 {
		return w.journal.removeThrough(generation)
	}
	for id := range blocked {
		w.damaged(Damage{ID: "unwritable", Part: DatabasePart, NetworkID: id, Detail: "a damaged page keeps new writes in the journal until a repair"})
	}
	if c.held.size() > maxHeld {
		return withRemedy(fmt.Errorf("%w: a page of the database cannot be written", ErrCorrupt))
	}
	return journalErr
}

// requeue puts rows back in the backlog, unless they have been written again. The journal still has them.
func (w *writer) requeue(rows map[row][]byte) {
	b := w.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	for r, value := range rows {
		if _, newer := b.rows[r]; !newer {
			b.rows[r] = value
		}
	}
}

// setError notes that a write has failed, unless err is nil. Only the first of a series is reported.
func (w *writer) setError(err error) {
	if err == nil {
		return
	}
	b := w.backlog
	b.mu.Lock()
	first := b.writeErr == nil
	b.writeErr = err
	b.shrunk.Broadcast()
	b.mu.Unlock()
	if first {
		signal(b.wake)
		w.report(err)
	}
}

// retry clears the error if both the database and the journal can be written. A
// checkpoint alone does not show that, since bbolt may have free pages on a full disk.
func (w *writer) retry() {
	if w.checkpoint() == nil && w.journal.probe() == nil {
		w.clearError()
	}
}

// clearError reports that writes succeed again, unless the journal has failed since the last checkpoint began.
func (w *writer) clearError() {
	w.backlog.mu.Lock()
	cleared := w.journal.complete()
	if cleared {
		w.backlog.writeErr = nil
	}
	w.backlog.mu.Unlock()
	if cleared {
		w.report(nil)
	}
}

// sleep waits for d unless that is zero, or for wake unless that is nil. It returns false once the writer is stopped.
func (w *writer) sleep(d time.Duration, wake chan struct{}) bool {
	var elapsed <-chan time.Time
	if d > 0 {
		elapsed = time.After(d)
	}
	select {
	case <-elapsed:
	case <-wake:
	case <-w.quit:
		return false
	}
	return true
}

func (w *writer) keepSyncing() {
	for w.sleep(0, w.journal.unsynced) && w.sleep(syncEvery, nil) {
		w.setError(errors.Join(w.journal.flush(), w.journal.sync()))
	}
}

func (w *writer) keepCheckpointing() {
	b := w.backlog
	lastSize, changedAt, oldestAt := 0, time.Now(), time.Now()
	for open := true; open; {
		b.mu.Lock()
		size, limit, failing := b.size, b.checkpointSize(), b.writeErr != nil
		b.mu.Unlock()
		if size != lastSize {
			lastSize, changedAt = size, time.Now()
		}
		switch {
		case failing:
			open = w.sleep(retryEvery, nil)
			if open {
				w.retry()
			}
		case size == 0:
			open, oldestAt = w.sleep(0, b.wake), time.Now()
		case size >= limit, size >= minIdleCheckpoint && time.Since(changedAt) >= idleDelay, time.Since(oldestAt) >= maxBacklogAge:
			w.setError(w.checkpoint())
			oldestAt = time.Now()
		default:
			open = w.sleep(idleDelay, b.wake)
		}
	}
}
