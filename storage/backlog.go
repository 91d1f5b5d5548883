package storage

import (
	"errors"
	"time"
)

const (
	// A power cut costs no more than syncEvery, and the time that a sync takes.
	syncEvery = 800 * time.Millisecond

	// A fold rewrites at least a page for each buffer that it touches, so it
	// waits for a backlog of foldPerBuffer for each, within these bounds.
	minFold       = 512 << 10
	maxFold       = 4 << 20
	foldPerBuffer = 2 << 10

	// A smaller backlog is folded once it has been still for foldPause, if it
	// is worth it, and in any case after foldAge.
	foldPause = time.Second
	worthFold = 128 << 10
	foldAge   = 10 * time.Minute

	// maxBacklog bounds memory while the disk is failing. Past it, nothing more is stored.
	maxBacklog = 128 << 20
	// retryEvery is how often a fold is tried while the disk is failing.
	retryEvery = 5 * time.Second
)

// Flush hands all that has been appended or queued to the operating system. A
// failure is reported, and what failed stays in memory to be tried again.
func (s *Store) Flush() {
	s.setFault(s.journal.flush())
}

// FlushAndThrottle flushes, and then waits while folding is far behind, so that a source
// which calls it between reads cannot outrun the disk. It does not wait while
// the disk is failing.
func (s *Store) FlushAndThrottle() {
	s.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.backlog > 2*s.checkpointSize() && s.stalled == 0 && s.fault == nil {
		signal(s.wakeFolder)
		s.buf.Wait()
	}
}

// checkpointSize returns the backlog that calls for a fold. The caller holds s.mu.
func (s *Store) checkpointSize() int { return min(max(len(s.dirty)*foldPerBuffer, minFold), maxFold) }

// grow counts an entry into the backlog. The caller holds s.mu.
func (s *Store) grow(size int) {
	before, limit := s.backlog, s.checkpointSize()
	s.backlog += size
	if before == 0 || before < limit && s.backlog >= limit {
		signal(s.wakeFolder)
	}
}

func (s *Store) stall(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stalled += change
	s.buf.Broadcast()
}

// setFault notes that a write has failed, unless err is nil.
func (s *Store) setFault(err error) {
	if err == nil {
		return
	}
	s.mu.Lock()
	first := s.fault == nil
	s.fault = err
	s.buf.Broadcast()
	s.mu.Unlock()
	if first {
		signal(s.wakeFolder)
		s.report(err)
	}
}

// retry ends a fault if both the database and the journal can be written. A
// fold alone does not show that, since bbolt may have free pages on a full disk.
func (s *Store) retry() {
	if s.checkpoint() == nil && s.journal.probe() == nil {
		s.clearFault()
	}
}

// clearFault ends a fault, unless the journal has failed again since the last fold began.
func (s *Store) clearFault() {
	s.mu.Lock()
	cleared := s.journal.complete()
	if cleared {
		s.fault = nil
	}
	s.mu.Unlock()
	if cleared {
		s.report(nil)
	}
}

// sleep waits for d, or for wake if that is not nil. It reports whether the Store is still open.
func (s *Store) sleep(d time.Duration, wake chan struct{}) bool {
	var elapsed <-chan time.Time
	if d > 0 {
		elapsed = time.After(d)
	}
	select {
	case <-elapsed:
	case <-wake:
	case <-s.quit:
		return false
	}
	return true
}

func (s *Store) keepSyncing() {
	for s.sleep(0, s.journal.unsynced) && s.sleep(syncEvery, nil) {
		s.setFault(errors.Join(s.journal.flush(), s.journal.sync()))
	}
}

func (s *Store) keepCheckpointing() {
	seen, seenAt, since := 0, time.Now(), time.Now()
	for open := true; open; {
		s.mu.Lock()
		backlog, limit, failing := s.backlog, s.checkpointSize(), s.fault != nil
		s.mu.Unlock()
		if backlog != seen {
			seen, seenAt = backlog, time.Now()
		}
		switch {
		case failing:
			open = s.sleep(retryEvery, nil)
			if open {
				s.retry()
			}
		case backlog == 0:
			open, since = s.sleep(0, s.wakeFolder), time.Now()
		case backlog >= limit, backlog >= worthFold && time.Since(seenAt) >= foldPause, time.Since(since) >= foldAge:
			s.setFault(s.checkpoint())
			since = time.Now()
		default:
			open = s.sleep(foldPause, s.wakeFolder)
		}
	}
}
