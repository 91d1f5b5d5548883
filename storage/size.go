package storage

import (
	"sync"

	bolt "go.etcd.io/bbolt"
)

// HistorySizes tells how many bytes each user's history takes: those of its blocks, as they are stored.
// Each network keeps a running total, so the answer takes no longer for more history.
type HistorySizes struct{ store *Store }

// NewHistorySizes returns the sizes of the histories in s.
func NewHistorySizes(s *Store) HistorySizes { return HistorySizes{s} }

// Of returns the size of a user's history. It leaves out what no checkpoint has committed yet.
func (hs HistorySizes) Of(user string) (size int64, err error) {
	size, _, err = hs.measure(user)
	return size, err
}

// Reached reports whether a user's history, with all that has been appended to it, has reached a limit.
// It waits for a checkpoint if only that can tell.
func (hs HistorySizes) Reached(user string, limit Limit) (bool, error) {
	size, pending, err := hs.measure(user)
	if err == nil && !limit.ReachedBy(size) && limit.ReachedBy(size+pending) {
		if err = hs.store.writer.checkpoint(); err == nil {
			size, err = hs.Of(user)
		}
	}
	return limit.ReachedBy(size), err
}

// measure also returns the bytes that wait for a checkpoint, which are not compressed.
func (hs HistorySizes) measure(user string) (size, pending int64, err error) {
	s := hs.store
	err = s.db.view(func(tx *bolt.Tx) error {
		for _, n := range s.listNetworks(tx, user) {
			stored := bufferBlocks{blocks: tableOf(tx, n.ID, blocksTable), blobs: blobStore{tableOf(tx, n.ID, partialTable), tableOf(tx, n.ID, fullTable)}}
			size += stored.networkSize()
			s.backlog.mu.Lock()
			pending += int64(s.backlog.shares[n.ID])
			s.backlog.mu.Unlock()
		}
		return nil
	})
	return size, pending, err
}

// Changed is signalled when [HistorySizes.TakeChanged] may have something to return.
func (hs HistorySizes) Changed() <-chan struct{} { return hs.store.resized.wake }

// TakeChanged returns the networks whose history may have grown or shrunk since the last call.
func (hs HistorySizes) TakeChanged() map[NetworkID]bool {
	r := &hs.store.resized
	r.mu.Lock()
	defer r.mu.Unlock()
	ids := r.ids
	r.ids = nil
	return ids
}

// resizedNetworks collects the networks whose blocks have been written. With no wake channel, it signals nobody.
type resizedNetworks struct {
	wake chan struct{}
	mu   sync.Mutex
	ids  map[NetworkID]bool
}

func (r *resizedNetworks) add(id NetworkID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ids == nil {
		r.ids = map[NetworkID]bool{}
	}
	r.ids[id] = true
	signal(r.wake)
}

// networkSize returns the bytes in the blocks of all the network's buffers. The total is kept
// as the sequence number of the blocks table, where zero means that they have to be counted.
func (s *bufferBlocks) networkSize() (size int64) {
	if s.blocks == nil {
		return 0
	}
	if size = int64(s.blocks.Sequence()); size <= 0 {
		size = 0
		eachReadable(s.blocks, func(_, value []byte) { size += s.sizeOf(value) })
	}
	return size
}

// sizeOf returns the bytes that a value of the blocks table stands for. A block on a damaged page counts as empty.
func (s *bufferBlocks) sizeOf(value []byte) (size int64) {
	if value == nil {
		return 0
	}
	_ = catchFaults(func() error {
		size = int64(len(s.blobs.resolve(value)))
		return nil
	})
	return blockKeySize + size
}

// resize updates the total. Call it before the blocks change.
func (s *bufferBlocks) resize(by int64) error {
	return s.blocks.SetSequence(uint64(max(s.networkSize()+by, 0)))
}

// forgetSize has the blocks counted again, after a change whose size is not known.
func (s *bufferBlocks) forgetSize() error { return s.blocks.SetSequence(0) }
