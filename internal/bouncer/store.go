package bouncer

import (
	"errors"
	"io"
	"sync"

	"example.com/sluice/storage"
)

var errCopying = errors.New("a backup or another compaction is running; try again when it has ended")

// A sharedStore keeps a compaction from starting during a backup. It would wait for the
// backup's reader, who may never read on, and every login and checkpoint would wait behind it.
type sharedStore struct {
	*storage.Store
	copying sync.RWMutex
}

func (s *sharedStore) Backup(w io.Writer) error {
	s.copying.RLock()
	defer s.copying.RUnlock()
	return s.Store.Backup(w)
}

func (s *sharedStore) Compact() (before, after int64, err error) {
	if !s.copying.TryLock() {
		return 0, 0, errCopying
	}
	defer s.copying.Unlock()
	return s.Store.Compact()
}
