package storage

import (
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// removedKey holds, in a network's bucket, the highest Seq of any buffer that was removed, so that none is reused.
var removedKey = []byte("removed")

func removedIn(tx *bolt.Tx, id NetworkID) Seq {
	d := decoder{rest: networkBucket(tx, id).Get(removedKey)}
	return Seq(d.uint())
}

// RemoveSilent removes those of buffers that hold nothing but joins, parts, quits
// and nick changes, and returns them. A later record starts a new buffer.
func (l *Log) RemoveSilent(buffers []*Buffer) (removed []*Buffer, err error) {
	for step := range slices.Chunk(buffers, trimStep) {
		if err := l.store.db.update(func(tx *bolt.Tx) error {
			gone, err := l.removeSilent(tx, step)
			removed = append(removed, gone...)
			return err
		}); err != nil {
			return removed, err
		}
	}
	return removed, nil
}

func (l *Log) removeSilent(tx *bolt.Tx, buffers []*Buffer) ([]*Buffer, error) {
	silent := map[*Buffer]*bufferBlocks{}
	for _, b := range buffers {
		s, err := openBlocks(tx, b)
		if s == nil {
			return nil, err
		}
		silent[b] = s
		if err := s.walk(Start, End, true, func(_ []byte, found *block) (bool, error) {
			if found.memberships < found.count {
				delete(silent, b)
			}
			return silent[b] != nil, nil
		}); err != nil {
			return nil, err
		}
	}
	gone, last := l.unlist(silent), removedIn(tx, l.id)
	for _, b := range gone {
		last = max(last, silent[b].lastCommitted())
		if err := silent[b].removeAll(); err != nil {
			return gone, err
		}
	}
	return gone, networkBucket(tx, l.id).Put(removedKey, appendUints(nil, uint64(last)))
}

// unlist takes buffers out of the log, except any with a record that is not in bbolt yet.
func (l *Log) unlist(buffers map[*Buffer]*bufferBlocks) (gone []*Buffer) {
	l.store.backlog.mu.Lock()
	defer l.store.backlog.mu.Unlock()
	goes := func(b *Buffer) bool { return buffers[b] != nil && len(b.tail) == 0 }
	l.buffers = slices.DeleteFunc(l.buffers, func(b *Buffer) bool {
		if goes(b) {
			gone, l.removedID = append(gone, b), max(l.removedID, b.id)
		}
		return goes(b)
	})
	for _, index := range []map[string]*Buffer{l.byASCII, l.byMapping} {
		maps.DeleteFunc(index, func(_ string, b *Buffer) bool { return goes(b) })
	}
	return gone
}

// removeAll deletes the buffer's blocks and its summary.
func (s *bufferBlocks) removeAll() error {
	var blocks []loadedBlock
	if err := s.walk(Start, End, false, func(key []byte, b *block) (bool, error) {
		blocks = append(blocks, loadedBlock{key: slices.Clone(key), header: b.header})
		return true, nil
	}); err != nil {
		return err
	}
	for _, h := range blocks {
		if err := s.remove(h); err != nil {
			return err
		}
	}
	return s.buffers.Delete(s.buffer.key())
}
